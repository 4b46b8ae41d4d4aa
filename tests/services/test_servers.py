import json
import shutil
import signal
import subprocess
from contextlib import closing

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from emenda import Unavailable
from emenda_common.rpc_client import Services
from emenda_common.settings import SERVICES, Settings
from emenda_common.stubs import (
    controller_pb2,
    corpus_pb2,
    evaluation_pb2,
    inference_pb2,
    sampling_pb2,
    training_pb2,
)
from installations import Postgres, Separate, environment, listening, run, running, until
from needs import lacking
from samples import do_round, make_corpus

CONTRACTS = (corpus_pb2, sampling_pb2, inference_pb2, training_pb2, evaluation_pb2, controller_pb2)
SERVING = health_pb2.HealthCheckResponse.SERVING


def channel(installation, service):
    address = f"127.0.0.1:{installation.ports[service]}"
    return grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])


def health(installation, service, name=""):
    with channel(installation, service) as connection:
        request = health_pb2.HealthCheckRequest(service=name)
        return health_pb2_grpc.HealthStub(connection).Check(request, timeout=10).status


@pytest.mark.parametrize("service", SERVICES)
def test_each_service_has_health_and_reflection(separate, service):
    full_name = f"emenda.v1.{service.title()}Service"
    until(lambda: health(separate, service, full_name) == SERVING)
    with channel(separate, service) as connection:
        [reply] = reflection_pb2_grpc.ServerReflectionStub(connection).ServerReflectionInfo(
            iter([reflection_pb2.ServerReflectionRequest(list_services="")]),
            metadata=[("authorization", f"Bearer {separate.internal_token}")],
        )
    assert full_name in [each.name for each in reply.list_services_response.service]


@pytest.mark.parametrize(("service", "contract"), list(zip(SERVICES, CONTRACTS, strict=True)))
def test_every_call_is_refused_without_the_internal_credential(separate, service, contract):
    [description] = contract.DESCRIPTOR.services_by_name.values()
    with channel(separate, service) as connection:
        for method in description.methods:
            call = connection.unary_unary(f"/{description.full_name}/{method.name}")
            for metadata in ([], [("authorization", f"Bearer {separate.token}")]):
                with pytest.raises(grpc.RpcError) as refusal:
                    call(b"", metadata=metadata, timeout=10)
                assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_a_call_to_a_stalled_service_ends_at_its_deadline(separate):
    addresses = {"corpus": f"127.0.0.1:{separate.ports['corpus']}"}
    services = Services(Settings(addresses=addresses, internal_token=separate.internal_token))
    separate.processes["corpus"].child.send_signal(signal.SIGSTOP)
    try:
        with closing(services), pytest.raises(Unavailable, match="corpus service is not answering"):
            services.corpus.ListCorpora(corpus_pb2.ListCorporaRequest(), timeout=0.3)
    finally:
        separate.processes["corpus"].child.send_signal(signal.SIGCONT)


def test_a_service_alone_needs_an_internal_token(tmp_path):
    done = run("serve", "--service", "sampling", env=environment(home=tmp_path), status=1)
    assert "EMENDA_INTERNAL_TOKEN" in done.stderr


def test_health_follows_the_database_and_shutdown_is_clean(tmp_path, minio, name):
    with running(Postgres) as postgres, closing(Separate(tmp_path, postgres, minio)) as own:
        make_corpus(own.client, name)
        postgres.stop()
        until(lambda: health(own, "corpus") != SERVING)
        assert health(own, "corpus", "liveness") == health(own, "sampling") == SERVING
        with pytest.raises(Unavailable, match="database"):
            own.client.corpora()
        postgres.process.start()
        until(lambda: health(own, "corpus") == SERVING)
        assert do_round(own.client, name)["state"] == "done"

        assert 'method="Draw",service="sampling"} 2.0' in own.metrics("sampling")
        secrets = own.token, own.internal_token, minio.settings["s3_secret_key"]
        for process in own.processes.values():
            assert process.stop() == 0
            log = process.log.read_text()
            assert all({"time", "level", "message"} <= set(json.loads(x)) for x in log.splitlines())
            assert not any(secret in log for secret in secrets)
        assert not listening(own.port)


def test_services_can_require_each_others_certificates(tmp_path, postgres, minio, name):
    if not shutil.which("openssl"):
        lacking("openssl is not on PATH")
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -days 1 "
        "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    shutil.copy(tmp_path / "tls.crt", tmp_path / "ca.crt")
    with closing(Separate(tmp_path, postgres, minio, tls_dir=tmp_path)) as own:
        make_corpus(own.client, name)
        assert own.client.start_round(name)["state"] == "correcting"
        trusting = grpc.ssl_channel_credentials((tmp_path / "ca.crt").read_bytes())
        address, options = f"localhost:{own.ports['corpus']}", [("grpc.enable_http_proxy", 0)]
        with grpc.secure_channel(address, trusting, options) as anonymous:
            check = health_pb2_grpc.HealthStub(anonymous).Check
            with pytest.raises(grpc.RpcError):
                check(health_pb2.HealthCheckRequest(), timeout=5)
