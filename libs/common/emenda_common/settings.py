"""The installation's settings, from environment variables that begin with `EMENDA_`."""

from pathlib import Path
from typing import Literal, get_args

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from emenda_treebank.errors import InputError

ServiceName = Literal["corpus", "sampling", "inference", "training", "evaluation", "controller"]
SERVICES: tuple[ServiceName, ...] = get_args(ServiceName)
_STORE_URL = r"^https?://[^/]+/?$"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EMENDA_", env_ignore_empty=True)

    home: Path = Field(
        default_factory=lambda: user_data_path("emenda", appauthor=False),
        description="The folder for records, blobs and the access token. By default, `emenda` in "
        "the user's data folder (`~/.local/share/emenda` on Linux).",
    )
    url: str | None = Field(
        None, description="The server that commands talk to, instead of the one in the home folder."
    )
    token: SecretStr | None = Field(
        None,
        description="The access token: the installation's own or, for a command, an API token. "
        "Without it, a server makes one and keeps it in the home folder as `token`.",
    )
    host: str = Field("127.0.0.1", description="The address that `emenda serve` listens on.")
    max_upload_mb: int = Field(
        2048, gt=0, description="The most that one request may upload, in megabytes."
    )
    public_url: str | None = Field(
        None,
        pattern=_STORE_URL,
        description="The address at which people reach the web service, such as "
        "`https://emenda.example.org`. Needed for OIDC.",
    )
    oidc_issuer: str | None = Field(
        None,
        pattern=r"^https://|^http://(localhost|127\.0\.0\.1)[:/]",
        description="The OpenID Connect provider's issuer URL. With it, people sign in there.",
    )
    oidc_client_id: str = Field("emenda", description="The client's ID at the provider.")
    oidc_client_secret: SecretStr | None = Field(None, description="The client's secret.")
    oidc_scopes: str = Field(
        "openid profile email",
        description="The scopes to ask for. Add `groups` if the provider needs it to send them.",
    )
    oidc_groups_claim: str = Field("groups", description="The claim that lists a person's groups.")
    oidc_admin_group: str | None = Field(
        None, description="The group whose members are administrators."
    )
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = Field(
        "INFO", description="The least severe log lines to write."
    )

    database_url: SecretStr | None = Field(
        None,
        description="`postgresql://user:password@host/database`. By default, SQLite in the home "
        "folder.",
    )
    s3_url: str | None = Field(
        None,
        pattern=_STORE_URL,
        description="The S3 store, such as `https://minio.example.org:9000`. By default, blobs "
        "lie in the home folder.",
    )
    s3_bucket: str = Field("emenda", description="The bucket, which is made if it is missing.")
    s3_region: str | None = Field(None, description="The bucket's region, if the store needs it.")
    s3_access_key: SecretStr | None = Field(None, description="The store's access key.")
    s3_secret_key: SecretStr | None = Field(None, description="The store's secret key.")

    backup_url: str | None = Field(
        None, pattern=_STORE_URL, description="The second S3 store, for `backup --to-store`."
    )
    backup_bucket: str = Field("emenda-backups", description="The bucket for backups.")
    backup_region: str | None = Field(None, description="That bucket's region.")
    backup_access_key: SecretStr | None = Field(None, description="The second store's access key.")
    backup_secret_key: SecretStr | None = Field(None, description="The second store's secret key.")

    internal_token: SecretStr | None = Field(
        None,
        description="The credential that services show each other. Needed where they run as "
        "separate processes.",
    )
    addresses: dict[ServiceName, str] = Field(
        default_factory=dict,
        description='Where each separate service is, as JSON: `{"corpus": "host:port", ...}`.',
    )
    tls_dir: Path | None = Field(
        None,
        description="A folder with `tls.crt`, `tls.key` and `ca.crt`, for mutual TLS between "
        "separate services. The certificate must name the hosts in the addresses.",
    )
    health_port: int | None = Field(
        None, description="A port that serves gRPC health alone, without TLS, for probes."
    )
    metrics_port: int | None = Field(
        None,
        description="A port that serves Prometheus metrics without a token. The web service also "
        "serves its process's metrics at `/metrics`, with the access token.",
    )

    device: str = Field(
        "auto", description="Where models train and run: `auto`, `cpu`, `cuda` or `cuda:N`."
    )
    loaded_models: int = Field(
        4, gt=0, description="How many models an inference service keeps in memory."
    )
    max_trainings: int = Field(
        1, gt=0, description="How many training runs may go at once. A corpus gets one at most."
    )
    job_templates: str | None = Field(
        None,
        description="The suspended CronJob that training Jobs copy; `NAME-ENGINE` comes first "
        "where there is one. With it, training runs as Kubernetes Jobs, not child processes.",
    )
    annotation_shards: int = Field(
        2, gt=0, le=256, description="How many shards of a whole corpus are annotated at once."
    )

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    def environment(self, *prefixes: str) -> dict[str, str]:
        """The settings whose names begin with one of `prefixes`, as a worker's variables."""
        return {
            f"EMENDA_{name.upper()}": reveal(value) if isinstance(value, SecretStr) else str(value)
            for name, value in self
            if name.startswith(prefixes) and value is not None
        }


def reveal(secret: SecretStr | None) -> str:
    """A secret's text, without the line break that a secret kept in a file tends to end in."""
    return secret.get_secret_value().strip() if secret else ""


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"EMENDA_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
    except ValueError as error:
        raise InputError(f"A setting is not valid JSON: {error}.") from None
