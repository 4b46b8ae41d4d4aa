"""An S3 bucket as the place that keeps blobs."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from typing import IO, BinaryIO, Literal, cast
from urllib.parse import urlsplit

import certifi
import urllib3
from minio import Minio, S3Error
from minio.error import MinioException

from emenda_common.errors import Unavailable
from emenda_common.objects import Listed
from emenda_common.settings import Settings, reveal
from emenda_treebank.errors import InputError


class S3Objects:
    def __init__(self, settings: Settings, store: Literal["s3", "backup"] = "s3") -> None:
        url, bucket, region, access_key, secret_key = (
            getattr(settings, f"{store}_{name}")
            for name in ("url", "bucket", "region", "access_key", "secret_key")
        )
        if not (url and access_key and secret_key):
            prefix = f"EMENDA_{store.upper()}"
            raise InputError(f"Set {prefix}_URL, {prefix}_ACCESS_KEY and {prefix}_SECRET_KEY.")
        address = urlsplit(url)
        self._bucket: str = bucket
        self._client = Minio(
            endpoint=address.netloc,
            secure=address.scheme == "https",
            region=region,
            access_key=reveal(access_key),
            secret_key=reveal(secret_key),
            # The client's own pool waits five minutes for a connection.
            http_client=urllib3.PoolManager(
                timeout=urllib3.Timeout(connect=5, read=120),
                maxsize=32,
                ca_certs=os.environ.get("SSL_CERT_FILE") or certifi.where(),
                retries=urllib3.Retry(
                    3,
                    backoff_factor=0.2,
                    status_forcelist=[500, 502, 503, 504],
                    respect_retry_after_header=False,
                ),
            ),
        )
        self._bucket_seen = False

    def write(self, key: str, file: IO[bytes]) -> None:
        length = file.seek(0, os.SEEK_END)
        file.seek(0)
        with self._guard():
            self._client.put_object(self._bucket, key, cast(BinaryIO, file), length)

    def open(self, key: str) -> IO[bytes] | None:
        with self._guard(), ExitStack() as on_failure:
            try:
                response = self._client.get_object(self._bucket, key)
            except S3Error as error:
                if error.code == "NoSuchKey":
                    return None
                raise
            file = on_failure.enter_context(tempfile.TemporaryFile())
            try:
                shutil.copyfileobj(response, file, 1 << 20)
            finally:
                response.close()
                response.release_conn()
            file.seek(0)
            on_failure.pop_all()
            return file

    def delete(self, key: str) -> None:
        with self._guard():
            self._client.remove_object(self._bucket, key)

    def list(self, prefix: str) -> Iterator[Listed]:
        with self._guard():
            for item in self._client.list_objects(self._bucket, prefix, recursive=True):
                written = item.last_modified or datetime.now(UTC)
                yield Listed(item.object_name or "", written, item.size or 0)

    def check(self) -> None:
        self._bucket_seen = False
        with self._guard():
            pass

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            if not self._bucket_seen:
                self._make_bucket()
            yield
        except S3Error as error:
            raise Unavailable(f"The object store refused: {error.message}") from error
        except (MinioException, urllib3.exceptions.HTTPError) as error:
            raise Unavailable(
                "The object store cannot be reached, or cannot read a blob."
            ) from error

    def _make_bucket(self) -> None:
        try:
            if not self._client.bucket_exists(self._bucket):
                self._client.make_bucket(self._bucket)
        except S3Error as error:
            if error.code != "BucketAlreadyOwnedByYou":  # another service was quicker
                raise
        self._bucket_seen = True
