"""Runs SeaweedFS as an S3 server on free loopback ports, for tests and benchmarks.

Usage: s3_server.py FOLDER

Objects are kept in FOLDER, and are there again at the next start. Once the server takes requests,
one line of JSON says how to reach it. It stops when standard input ends, so it cannot outlive
whoever started it.
"""

import base64
import contextlib
import json
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_WEED = Path(__file__).resolve().parents[1] / "build/seaweedfs/weed"
_HOST = "127.0.0.1"
_REGION = "us-east-1"
_BUCKET = "warehouse"
_ROLE = "arn:aws:iam::role/tables"
_PORTS = [
    f"{service}.port{kind}"
    for service in ("master", "volume", "filer", "s3")
    for kind in ("", ".grpc")
]
_START_SECONDS = 180


def _free_ports() -> dict[str, int]:
    with contextlib.ExitStack() as held:
        return {
            name: held.enter_context(socket.create_server((_HOST, 0))).getsockname()[1]
            for name in _PORTS
        }


def _policy(statement: dict[str, object]) -> dict[str, object]:
    return {"Version": "2012-10-17", "Statement": [{"Effect": "Allow"} | statement]}


def _write_access_rules(scratch: Path, key: str, secret: str) -> None:
    """One user, who can also hand out temporary credentials for a role."""
    user = {
        "name": "owner",
        "credentials": [{"accessKey": key, "secretKey": secret}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (scratch / "users.json").write_text(json.dumps({"identities": [user]}))
    role = {
        "roleName": "tables",
        "roleArn": _ROLE,
        "attachedPolicies": ["tables"],
        "trustPolicy": _policy({"Principal": "*", "Action": ["sts:AssumeRole"]}),
    }
    roles = {
        "sts": {
            "tokenDuration": "1h",
            "maxSessionLength": "12h",
            "issuer": "seaweedfs",
            "signingKey": base64.b64encode(secrets.token_bytes(32)).decode(),
        },
        "policy": {"defaultEffect": "Deny"},
        "policies": [
            {"name": "tables", "document": _policy({"Action": ["s3:*"], "Resource": ["*"]})}
        ],
        "roles": [role],
    }
    (scratch / "roles.json").write_text(json.dumps(roles))


def _command(folder: Path, scratch: Path, ports: dict[str, int]) -> list[str]:
    options = ports | {
        "ip": _HOST,
        "ip.bind": _HOST,
        "dir": folder,
        # The master remembers its address, which differs at each start.
        "master.dir": scratch,
        "master.peers": "none",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 1024,
        "volume.max": 32,
        "volume.minFreeSpace": 0,
        "volume.preStopSeconds": 0,
        "filer.localSocket": scratch / "filer.sock",
        "s3": "true",
        "s3.config": scratch / "users.json",
        "s3.iam.config": scratch / "roles.json",
        "s3.localSocket": scratch / "s3.sock",
        "s3.port.iceberg": 0,
    }
    return [str(_WEED), "server", *(f"-{name}={value}" for name, value in options.items())]


def _await_bucket(server: subprocess.Popen[bytes], endpoint: str, user: str, log: Path) -> None:
    """The first object can be stored only once all of SeaweedFS's parts have met."""
    put = ["curl", "--silent", "--noproxy", "*", "--max-time", "20", "--request", "PUT"]
    put += ["--aws-sigv4", f"aws:amz:{_REGION}:s3", "--user", user]
    put += ["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        subprocess.run([*put, f"{endpoint}/{_BUCKET}"], capture_output=True)
        probe = [*put, "--fail", "--data-binary", "x" * 4096, f"{endpoint}/{_BUCKET}/ready"]
        if subprocess.run(probe, capture_output=True).returncode == 0:
            return
        time.sleep(0.25)
    sys.exit(f"SeaweedFS did not start; see {log}")


def main(folder: Path) -> None:
    """Serves until standard input ends."""
    if not _WEED.exists():
        sys.exit(f"{_WEED} is missing; `make s3-server` installs it")
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / "server.log"
    key, secret = secrets.token_hex(10), secrets.token_hex(20)
    ports = _free_ports()
    endpoint = f"http://{_HOST}:{ports['s3.port']}"
    with tempfile.TemporaryDirectory() as scratch, log.open("w") as output:
        _write_access_rules(Path(scratch), key, secret)
        store = f"[leveldb2]\nenabled = true\ndir = {json.dumps(str(folder / 'names'))}\n"
        Path(scratch, "filer.toml").write_text(store)
        command = _command(folder, Path(scratch), ports)
        with subprocess.Popen(command, cwd=scratch, stdout=output, stderr=output) as server:
            try:
                _await_bucket(server, endpoint, f"{key}:{secret}", log)
                access = {"endpoint": endpoint, "region": _REGION, "bucket": _BUCKET}
                print(
                    json.dumps(access | {"key": key, "secret": secret, "role": _ROLE}), flush=True
                )
                sys.stdin.read()
            finally:
                # A clean stop takes many seconds, and what was acknowledged is already written.
                server.kill()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
