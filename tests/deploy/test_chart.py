import json
import re
import tomllib

import pytest
from kubernetes import client

from emenda_common.settings import SERVICES, Settings
from needs import ROOT

BUNDLED = ("--set=backup.url=https://vault.example.org,backup.existingSecret=vault",)
PRODUCTION = ("--values=tests/deploy/production.yaml",)


def pods(objects):
    """Every pod or pod template, by its object's name."""
    found = {}
    for name, each in objects.items():
        if each["kind"] == "CronJob":
            found[name] = each["spec"]["jobTemplate"]["spec"]["template"]
        elif each["kind"] in ("Deployment", "StatefulSet"):
            found[name] = each["spec"]["template"]
        elif each["kind"] == "Pod":
            found[name] = each
    return found


def containers(pod):
    return pod["spec"].get("initContainers", []) + pod["spec"]["containers"]


def variables(pod):
    return {each["name"]: each.get("value") for each in pod["spec"]["containers"][0]["env"]}


def test_the_chart_has_the_projects_version(render):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    web = pods(render())["Deployment/emenda-web"]
    assert containers(web)[0]["image"] == f"emenda:{version}-slim"


@pytest.mark.parametrize("options", [BUNDLED, PRODUCTION])
def test_every_object_is_one_that_kubernetes_knows(render, options):
    for each in render(*options).values():
        if not each["apiVersion"].startswith("monitoring."):
            model = getattr(client, each["apiVersion"].split("/")[-1].upper() + each["kind"])
            written = client.ApiClient().sanitize_for_serialization(model.from_dict(each))
            assert leaves(each) <= leaves(written), each["metadata"]["name"]


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf for key, inner in items for leaf in leaves(inner, f"{path}/{key}")}


@pytest.mark.parametrize("options", [BUNDLED, PRODUCTION])
def test_every_pod_is_confined(render, options):
    objects = render(*options)
    for name, pod in pods(objects).items():
        spec = pod["spec"]
        assert spec["securityContext"]["runAsNonRoot"]
        assert f"ServiceAccount/{spec['serviceAccountName']}" in objects
        assert spec["automountServiceAccountToken"] == (name == "Deployment/emenda-training")
        for container in containers(pod):
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["resources"]["requests"].keys() >= {"cpu", "memory"}
            assert "memory" in container["resources"]["limits"]


def test_every_variable_is_a_setting(production):
    given = {name for pod in pods(production).values() for name in variables(pod)}
    settings = {f"EMENDA_{name.upper()}" for name in Settings.model_fields}
    assert {name for name in given if name.startswith("EMENDA_")} <= settings


def test_each_credential_reaches_only_the_pods_that_need_it(production):
    def holders(variable):
        found = pods(production).items()
        return {name.split("emenda-")[1] for name, pod in found if variable in variables(pod)}

    assert holders("PGPASSWORD") == {"controller", "corpus", "web"}
    assert holders("EMENDA_TOKEN") == {"web", "backup", "reevaluation", "test"}
    assert holders("EMENDA_INTERNAL_TOKEN") == {"web", *SERVICES}
    assert holders("EMENDA_BACKUP_SECRET_KEY") == {"backup"}


def test_one_registry_pull_secret_and_ca_bundle_reach_every_pod(render):
    air_gap = "imageRegistry=mirror.example.org/x,imagePullSecrets={pull},caBundle.configMap=ca"
    found = pods(render(*BUNDLED, f"--set={air_gap}"))
    assert len(found) == 14
    for pod in found.values():
        assert pod["spec"]["imagePullSecrets"] == [{"name": "pull"}]
        assert "ca" in [each.get("configMap", {}).get("name") for each in pod["spec"]["volumes"]]
        for container in containers(pod):
            assert container["image"].startswith("mirror.example.org/x/")
            assert {"name": "SSL_CERT_FILE", "value": "/etc/emenda/ca/ca.crt"} in container["env"]
            assert "/etc/emenda/ca" in [each["mountPath"] for each in container["volumeMounts"]]


@pytest.mark.parametrize("options", [("--set=existingSecret=mine",), PRODUCTION])
def test_with_an_existing_secret_two_renders_are_identical_and_hold_none(render, options):
    first, second = render.__wrapped__(*options), render.__wrapped__(*options)
    assert json.dumps(first) == json.dumps(second)
    assert not [name for name in first if name.startswith("Secret/")]


def test_generated_secrets_have_no_default_value(render):
    first, second = (render.__wrapped__()["Secret/emenda"]["data"] for _ in range(2))
    assert len({*first.values(), *second.values()}) == 10


def test_external_stores_replace_the_bundled_ones(production):
    assert not [name for name in production if re.search("minio|postgresql", name)]
    corpus = variables(pods(production)["Deployment/emenda-corpus"])
    assert corpus["EMENDA_DATABASE_URL"] == "postgresql://emenda@database.example.org:5432/emenda"
    assert corpus["PGSSLMODE"] == "verify-full"
    assert corpus["PGSSLROOTCERT"] == "/etc/emenda/ca/ca.crt"
    assert corpus["EMENDA_S3_URL"] == "https://s3.example.org"


def test_without_a_pool_everything_runs_on_the_cpu(render):
    assert not re.search("nvidia|cuda", json.dumps(pods(render("--set=services.inference.gpus=1"))))


def test_each_engine_has_its_own_placement(production):
    found = pods(production)
    default, large, compact = (
        found[f"CronJob/emenda-train{e}"] for e in ("", "-large", "-compact")
    )
    assert default["spec"]["nodeSelector"] == {"pool": "gpu"}
    assert default["spec"]["tolerations"] == [{"key": "amd.com/gpu", "operator": "Exists"}]
    assert default["spec"]["runtimeClassName"] == "accelerated"
    assert containers(default)[0]["resources"]["limits"]["amd.com/gpu"] == "1"
    assert containers(default)[0]["image"].endswith("-cuda")
    assert variables(default)["EMENDA_DEVICE"] == "cuda"
    assert large["spec"]["nodeSelector"] == {"pool": "gpu", "memory": "high"}
    assert containers(large)[0]["resources"]["limits"]["amd.com/gpu"] == "2"
    assert not re.search("gpu|cuda|accelerated", json.dumps(compact))
    for pod in (default, large, compact):
        assert pod["spec"]["priorityClassName"] == "batch"
        assert pod["spec"]["activeDeadlineSeconds"] == 1209600
    job = production["CronJob/emenda-train"]["spec"]["jobTemplate"]
    assert job["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] == "nlp"


def test_inference_can_be_given_a_gpu(render):
    objects = render(*PRODUCTION, "--set=services.inference.gpus=1")
    inference = pods(objects)["Deployment/emenda-inference"]
    assert inference["spec"]["nodeSelector"] == {"pool": "gpu"}
    assert containers(inference)[0]["image"].endswith("-cuda")


def test_the_autoscaler_alone_sets_the_inference_replicas(render):
    assert "replicas" not in render()["Deployment/emenda-inference"]["spec"]
    fixed = render("--set=services.inference.autoscaling.enabled=false")
    assert fixed["Deployment/emenda-inference"]["spec"]["replicas"] == 1
    assert "HorizontalPodAutoscaler/emenda-inference" not in fixed


def test_network_policies_admit_every_call_that_a_pod_is_set_up_to_make(render):
    objects = render(*BUNDLED, "--set=networkPolicy.webFrom[0].ipBlock.cidr=192.0.2.0/24")

    def callers(component):
        (rule,) = objects[f"NetworkPolicy/emenda-{component}"]["spec"]["ingress"]
        return set(rule["from"][0]["podSelector"]["matchExpressions"][0]["values"])

    def holders(variable):
        found = [pod for pod in pods(objects).values() if variable in variables(pod)]
        return {pod["metadata"]["labels"]["app.kubernetes.io/component"] for pod in found}

    assert callers("postgresql") == holders("EMENDA_DATABASE_URL")
    assert callers("minio") == holders("EMENDA_S3_URL") | {"backup"}
    assert callers("web") == holders("EMENDA_URL")
    for caller in holders("EMENDA_ADDRESSES"):
        source = "".join(path.read_text() for path in (ROOT / "services" / caller).rglob("*.py"))
        called = set(re.findall(rf"services\.({'|'.join(SERVICES)})\b", source))
        assert called == {service for service in SERVICES if caller in callers(service)}


def test_the_service_monitor_finds_every_service_and_pods_are_not_scraped_twice(production):
    monitor = production["ServiceMonitor/emenda"]
    assert monitor["metadata"]["labels"]["release"] == "prometheus"
    for name in ("web", *SERVICES):
        service = production[f"Service/emenda-{name}"]
        wanted = monitor["spec"]["selector"]["matchLabels"]
        assert wanted.items() <= service["metadata"]["labels"].items()
        ports = [port["name"] for port in service["spec"]["ports"]]
        assert monitor["spec"]["endpoints"][0]["port"] in ports
    assert "prometheus.io/scrape" not in json.dumps(production)


def test_the_ingress_always_has_tls(render, production):
    assert "Ingress/emenda-web" not in render()
    (tls,) = production["Ingress/emenda-web"]["spec"]["tls"]
    assert tls == {"hosts": ["emenda.example.org"], "secretName": "emenda-web-tls"}


def test_long_release_names_stay_apart_and_within_the_limits(render):
    first, second = (render(release="a" * 52 + last) for last in "bc")
    assert not first.keys() & second.keys()
    assert max(len(each["metadata"]["name"]) for each in first.values()) <= 52


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ("existingSecrets=x", "existingSecrets"),
        ("services.web.replica=2", "replica"),
        ("training.engines.compact.gpu=1", "gpu"),
        ("training.maxConcurrent=0", "maxConcurrent"),
        ("services.inference.replicas=9", "maxReplicas"),
        ("minio.external.url=s3.example.org", "url"),
        ("minio.external.url=https://s3.example.org", "minio.external.existingSecret"),
        ("postgresql.external.host=database", "postgresql.external.existingSecret"),
        ("backup.url=https://vault.example.org", "backup.existingSecret"),
        ("existingSecret=x,internalTls.enabled=true", "internalTls.existingSecret"),
    ],
)
def test_a_wrong_value_is_refused_by_name(render, values, complaint):
    with pytest.raises(ValueError, match=complaint):
        render(f"--set={values}")


def test_the_web_service_alone_is_told_of_the_sign_in_provider(production, render):
    told = {
        name: variables(pod)
        for name, pod in pods(production).items()
        if "EMENDA_OIDC_ISSUER" in variables(pod)
    }
    assert list(told) == ["Deployment/emenda-web"]
    web = told["Deployment/emenda-web"]
    assert (web["EMENDA_PUBLIC_URL"], web["EMENDA_OIDC_CLIENT_SECRET"]) == (
        "http://emenda.example.org",
        None,
    )
    with pytest.raises(ValueError, match="OIDC needs publicUrl"):
        render("--set=oidc.issuer=https://login.example.org")
