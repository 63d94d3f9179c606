"""Download from MAST's public S3 bucket, which spares its servers but may lag behind them."""

import logging
from contextlib import closing
from typing import IO

import boto3
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from urllib3.exceptions import HTTPError

from tessvet.archive import addresses
from tessvet.archive.client import ArchiveClient, ArchiveError, check_download
from tessvet.archive.products import Product

MAX_FAULTS_IN_A_ROW = 5
CHUNK_BYTES = 65536  # a read waits for a whole chunk, and only then can a slow download be dropped
log = logging.getLogger("tessvet")


class PublicBucket:
    """Reads the bucket without credentials. It does not retry, because the download API is tried next."""

    def __init__(self, client: ArchiveClient) -> None:
        settings = client.settings
        config = Config(
            signature_version=UNSIGNED,
            max_pool_connections=settings.connections,
            connect_timeout=min(settings.timeout_seconds, 10),
            read_timeout=settings.timeout_seconds,
            retries={"total_max_attempts": 1},
        )
        # The endpoint is always given, because AWS_ENDPOINT_URL names the user's own store.
        self._s3 = boto3.Session().client("s3", "us-east-1", endpoint_url=settings.public_bucket, config=config)
        self._client = client
        self._faults_in_a_row = 0
        self.last_fault = ""

    def download(self, product: Product, target: IO[bytes]) -> bool:
        """Download a product into a stream, and return whether a good copy arrived."""
        if self._faults_in_a_row >= MAX_FAULTS_IN_A_ROW:
            return False
        try:
            key = addresses.bucket_key(product.name, product.parts)
            with closing(self._s3.get_object(Bucket=addresses.PUBLIC_BUCKET, Key=key)["Body"]) as body:
                self._client.receive(body.iter_chunks(CHUNK_BYTES), target, product.name, product.max_bytes)
            check_download(target, product.name, product.check)
        except self._s3.exceptions.NoSuchKey:
            self._faults_in_a_row, self.last_fault = 0, "it has no such file"
            return False
        except (BotoCoreError, ClientError, HTTPError, ArchiveError) as error:
            self._faults_in_a_row += 1
            self.last_fault = str(error)
            if self._faults_in_a_row == MAX_FAULTS_IN_A_ROW:
                log.warning("The public bucket keeps failing (%s); using the download API alone", error)
            return False
        self._faults_in_a_row = 0
        return True
