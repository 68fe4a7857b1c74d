# UNTESTED: this has never run on a cluster. docs/installing.md has the commands.
# The Job's pod is the driver, and starts two executors from the same image.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: serac-example
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: serac-example
rules:
  - apiGroups: [""]
    resources: [pods, configmaps, services, persistentvolumeclaims]
    verbs: [create, get, list, watch, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: serac-example
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: serac-example
subjects:
  - kind: ServiceAccount
    name: serac-example
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: serac-example
data:
  job.py: |
    from pyspark.sql import SparkSession

    with SparkSession.builder.getOrCreate() as spark:
        totals = spark.sql("SELECT id % 10 AS k, sum(id) FROM range(100000000) GROUP BY k")
        totals.collect()
        totals.explain()  # native nodes start with Serac
---
apiVersion: batch/v1
kind: Job
metadata:
  name: serac-example
spec:
  backoffLimit: 0
  template:
    spec:
      serviceAccountName: serac-example
      restartPolicy: Never
      volumes:
        - name: job
          configMap:
            name: serac-example
      containers:
        - name: driver
          image: &image registry.example.com/spark-serac:0.1.0
          volumeMounts:
            - name: job
              mountPath: /job
          env:
            - name: IMAGE
              value: *image
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          args:
            - /opt/spark/bin/spark-submit
            - --master=k8s://https://kubernetes.default.svc:443
            - --conf=spark.plugins=io.serac.spark.SeracPlugin
            - --conf=spark.executor.instances=2
            - --conf=spark.executor.memory=4g
            - --conf=spark.driver.host=$(POD_IP)
            - --conf=spark.kubernetes.driver.pod.name=$(POD_NAME)
            - --conf=spark.kubernetes.namespace=$(POD_NAMESPACE)
            - --conf=spark.kubernetes.container.image=$(IMAGE)
            - /job/job.py
