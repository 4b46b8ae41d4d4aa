# An air-gapped installation under GitOps, with external stores and a GPU pool behind a queue.
imageRegistry: registry.example.org/nlp
imagePullSecrets: [registry]
existingSecret: emenda-credentials
caBundle: {configMap: authorities, key: bundle.pem}
internalTls: {enabled: true, existingSecret: emenda-certificate}
postgresql:
  external: {host: database.example.org, existingSecret: emenda-database}
minio:
  external: {url: "https://s3.example.org", region: west, existingSecret: emenda-store}
backup: {url: "https://vault.example.org", existingSecret: emenda-vault}
ingress: {host: emenda.example.org, className: traefik}
services:
  web: {replicas: 2}
  controller: {replicas: 2, env: {EMENDA_LOG_LEVEL: DEBUG}}
gpuPool:
  nodeSelector: {pool: gpu}
  tolerations: [{key: amd.com/gpu, operator: Exists}]
  resourceName: amd.com/gpu
  runtimeClassName: accelerated
training:
  defaults:
    priorityClassName: batch
    labels: {kueue.x-k8s.io/queue-name: nlp}
    deadlineSeconds: 1209600
  engines:
    large: {gpus: 2, nodeSelector: {memory: high}}
networkPolicy:
  webFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: traefik}}
  egress:
    - ports: [{port: 443}, {port: 5432}, {port: 6443}]
monitoring:
  operator: {enabled: true, labels: {release: prometheus}}
oidc: {issuer: "https://login.example.org", existingSecret: emenda-oidc, adminGroup: it}
