# docs/operations.md walks through these. values.schema.json refuses a key that is not here.

# A prefix for every image, PostgreSQL's and MinIO's too, such as registry.example.org/nlp.
imageRegistry: ""
# The names of pull secrets, for every pod.
imagePullSecrets: []
imagePullPolicy: IfNotPresent
# The images of `make images`: REPOSITORY:TAG-slim, -cpu and -cuda. No tag is the chart's version.
image:
  repository: emenda
  tag: ""

# A Secret with the keys `token` and `internal-token`, and for the bundled stores
# `database-password`, `s3-access-key` and `s3-secret-key`. Without it, they are generated at
# install and kept. Required wherever the chart is rendered apart from the cluster, as in Argo CD.
existingSecret: ""

# A ConfigMap with the certificate authorities that every pod trusts, in place of the usual ones.
caBundle:
  configMap: ""
  key: ca.crt

# Mutual TLS between the services.
internalTls:
  enabled: false
  # A Secret with tls.crt, tls.key and ca.crt. The certificate names each service's Service, and
  # serves for both server and client. Without it, one is generated that lasts ten years.
  existingSecret: ""

# For every pod. A service's or an engine's own are added to these.
nodeSelector: {}
tolerations: []
podLabels: {}
podAnnotations: {}
# Pods run as their image's user. Turn this off where the platform assigns one, as OpenShift does.
fixedUsers: true
# The emptyDir at /tmp, through which uploads, models and backups pass.
scratch: {}

# "::" in a cluster whose pods have IPv6 addresses only.
listenOn: 0.0.0.0
logLevel: INFO
maxUploadMb: 2048

# Where people reach the web service. By default, the Ingress's host. Needed for OIDC.
publicUrl: ""
# Signing in at an OpenID Connect provider, whose client returns to PUBLIC_URL/sign-in/return.
oidc:
  issuer: ""
  clientId: emenda
  # A Secret with the key `client-secret`.
  existingSecret: ""
  scopes: openid profile email
  groupsClaim: groups
  # Its members are administrators.
  adminGroup: ""

# Each also takes nodeSelector, tolerations, affinity, priorityClassName, labels, annotations and
# env (a map of further variables).
services:
  web:
    replicas: 1
    resources: {requests: {cpu: 100m, memory: 192Mi}, limits: {memory: 1Gi}}
  controller:
    replicas: 1
    resources: {requests: {cpu: 50m, memory: 192Mi}, limits: {memory: 1Gi}}
  corpus:
    replicas: 1
    resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 2Gi}}
  sampling:
    replicas: 1
    resources: {requests: {cpu: 25m, memory: 128Mi}, limits: {memory: 1Gi}}
  evaluation:
    replicas: 1
    resources: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 1Gi}}
  training:
    replicas: 1
    resources: {requests: {cpu: 50m, memory: 256Mi}, limits: {memory: 512Mi}}
  inference:
    # The fewest, while autoscaling is on.
    replicas: 1
    autoscaling: {enabled: true, maxReplicas: 4, targetCpuPercent: 80}
    # Above 0, it runs on the GPU pool.
    gpus: 0
    resources: {requests: {cpu: 500m, memory: 768Mi}, limits: {memory: 4Gi}}

# The nodes with GPUs. There is a pool once nodeSelector is set; without one, all runs on CPUs.
gpuPool:
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  resourceName: nvidia.com/gpu
  runtimeClassName: ""
  # The image, and so the device, that pods on the pool use.
  flavour: cuda

training:
  # Jobs at once. A corpus gets one at most, and the longest wait goes first.
  maxConcurrent: 2
  # An engine's Job, where `engines` does not say otherwise. Takes what a service takes, too.
  defaults:
    gpus: 1
    resources: {requests: {cpu: "2", memory: 8Gi}, limits: {memory: 16Gi}}
    priorityClassName: ""
    # On the Job and its pod, such as kueue.x-k8s.io/queue-name.
    labels: {}
    # Counted from when a node takes the pod, so waiting in a queue costs nothing.
    deadlineSeconds: 86400
    checkpointSeconds: 60
    # How long a finished Job and its pod stay to be looked at.
    keepSeconds: 3600
  engines:
    compact:
      gpus: 0
      resources: {requests: {cpu: "1", memory: 1Gi}, limits: {memory: 4Gi}}

# Both CronJobs. No time zone is the cluster's own.
chores:
  timeZone: ""
  deadlineSeconds: 21600
  resources: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 512Mi}}

reevaluation:
  enabled: true
  schedule: "0 2 * * *"

# Backups go to a second S3 store, and are on once `url` is set.
backup:
  url: ""
  bucket: emenda-backups
  region: ""
  # A Secret with the keys `access-key` and `secret-key`.
  existingSecret: ""
  schedule: "0 4 * * *"
  keep: 14

postgresql:
  # With a host, this database is used and none is bundled.
  external:
    host: ""
    port: 5432
    database: emenda
    user: emenda
    sslMode: verify-full
    # A Secret with the key `password`.
    existingSecret: ""
  image: {registry: docker.io, repository: library/postgres, tag: 17-bookworm}
  storage: {size: 10Gi, className: ""}
  resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 2Gi}}

minio:
  # With a URL, such as https://s3.example.org, this S3 store is used and none is bundled.
  external:
    url: ""
    bucket: emenda
    region: ""
    # A Secret with the keys `access-key` and `secret-key`.
    existingSecret: ""
  # A maintained fork: MinIO's own community images get no more fixes.
  image: {registry: docker.io, repository: pgsty/silo, tag: RELEASE.2026-10-26T00-00-00Z}
  storage: {size: 50Gi, className: ""}
  resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 2Gi}}

# There is an Ingress once `host` is set.
ingress:
  host: ""
  className: ""
  # The host's certificate. No name is RELEASE-web-tls, for cert-manager to fill.
  tlsSecret: ""
  # Imports and restores are large, and take long. Other controllers spell this differently.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3700"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3700"

networkPolicy:
  enabled: true
  # NetworkPolicy peers that may reach the web service, and the metrics. An empty list is anyone.
  webFrom: []
  metricsFrom:
    - namespaceSelector: {}
  # With any rule here, pods reach only DNS, each other and what these allow. Allow the Kubernetes
  # API, the external stores and the backup store.
  egress: []

monitoring:
  # prometheus.io/* annotations on the pods. Left out when the Operator does the scraping.
  scrapeAnnotations: true
  # A ServiceMonitor and a PrometheusRule. Without them, the rules are in a ConfigMap.
  operator:
    enabled: false
    labels: {}
    interval: 30s
  # A ConfigMap that Grafana's sidecar picks up.
  dashboard:
    enabled: true
    labels: {grafana_dashboard: "1"}
  alerts:
    labels: {}
    # The drop in F1, from 0 to 1, that is let pass.
    regressionTolerance: 0
    stepHours: 2
    trainingHours: 26
    reevaluationHours: 26
    backupHours: 26
