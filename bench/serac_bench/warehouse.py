"""Makes a folder of tables reachable: as a Hadoop catalog, or through an S3 server."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from serac_bench import layout
from serac_bench.errors import BenchError
from serac_bench.latency import delaying_proxy


@dataclass(frozen=True)
class Warehouse:
    """What an engine needs to reach the tables."""

    folder: Path
    # Iceberg's catalog properties.
    catalog: dict[str, str]
    class_path: tuple[Path, ...] = ()


@contextmanager
def open_warehouse(folder: Path, s3_latency: float | None) -> Iterator[Warehouse]:
    """With a latency, even of zero, the folder is an S3 server's, which runs meanwhile."""
    if s3_latency is None:
        yield Warehouse(folder, {"type": "hadoop", "warehouse": str(folder)})
        return
    command = [sys.executable, str(layout.S3_SERVER), str(folder / "objects")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        line = server.stdout.readline() if server.stdout else b""
        if not line:
            raise BenchError("the S3 server did not start")
        access = json.loads(line)
        with delaying_proxy(urlsplit(access["endpoint"]).port, s3_latency) as port:
            yield Warehouse(folder, _s3_catalog(folder, access, port), layout.S3_JARS)


def _s3_catalog(folder: Path, access: dict[str, str], port: int) -> dict[str, str]:
    """Comet's own S3 client reads the same properties as S3FileIO, and the last three."""
    return {
        "type": "jdbc",
        "uri": f"jdbc:sqlite:{folder / 'catalog.db'}",
        "warehouse": f"s3://{access['bucket']}",
        "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
        "client.region": access["region"],
        "s3.endpoint": f"http://127.0.0.1:{port}",
        "s3.path-style-access": "true",
        "s3.access-key-id": access["key"],
        "s3.secret-access-key": access["secret"],
        "s3.region": access["region"],
        "s3.disable-ec2-metadata": "true",
        "s3.disable-config-load": "true",
    }
