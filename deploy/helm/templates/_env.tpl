{{/* Variables, each `NAME: value` or `NAME: {secret: S, key: K}`. */}}

{{- define "emenda.storeEnv" -}}
{{- $external := .Values.minio.external }}
{{- if $external.url }}
EMENDA_S3_URL: {{ $external.url | quote }}
EMENDA_S3_BUCKET: {{ $external.bucket | quote }}
{{- with $external.region }}
EMENDA_S3_REGION: {{ . | quote }}
{{- end }}
{{- $secret := required "An external store needs minio.external.existingSecret." $external.existingSecret }}
EMENDA_S3_ACCESS_KEY: {secret: {{ $secret }}, key: access-key}
EMENDA_S3_SECRET_KEY: {secret: {{ $secret }}, key: secret-key}
{{- else }}
EMENDA_S3_URL: http://{{ include "emenda.name" . }}-minio:9000
EMENDA_S3_ACCESS_KEY: {secret: {{ include "emenda.secretName" . }}, key: s3-access-key}
EMENDA_S3_SECRET_KEY: {secret: {{ include "emenda.secretName" . }}, key: s3-secret-key}
{{- end }}
{{- end }}

{{/* The password stays out of the URL, where it would need escaping. */}}
{{- define "emenda.databaseEnv" -}}
{{- $external := .Values.postgresql.external }}
{{- if $external.host }}
EMENDA_DATABASE_URL: postgresql://{{ urlquery $external.user }}@{{ $external.host }}:{{ int $external.port }}/{{ $external.database }}
PGPASSWORD: {secret: {{ required "An external database needs postgresql.external.existingSecret." $external.existingSecret }}, key: password}
PGSSLMODE: {{ $external.sslMode }}
{{- if hasPrefix "verify" $external.sslMode }}
PGSSLROOTCERT: {{ empty .Values.caBundle.configMap | ternary "/etc/ssl/certs/ca-certificates.crt" "/etc/emenda/ca/ca.crt" }}
{{- end }}
{{- else }}
EMENDA_DATABASE_URL: postgresql://emenda@{{ include "emenda.name" . }}-postgresql:5432/emenda
PGPASSWORD: {secret: {{ include "emenda.secretName" . }}, key: database-password}
{{- end }}
{{- end }}

{{- define "emenda.clientEnv" }}
EMENDA_URL: http://{{ include "emenda.name" . }}-web:8470
EMENDA_TOKEN: {secret: {{ include "emenda.secretName" . }}, key: token}
{{- end }}

{{- define "emenda.backupEnv" }}
{{- $secret := required "Backups need backup.existingSecret." .Values.backup.existingSecret }}
EMENDA_BACKUP_URL: {{ .Values.backup.url | quote }}
EMENDA_BACKUP_BUCKET: {{ .Values.backup.bucket | quote }}
{{- with .Values.backup.region }}
EMENDA_BACKUP_REGION: {{ . | quote }}
{{- end }}
EMENDA_BACKUP_ACCESS_KEY: {secret: {{ $secret }}, key: access-key}
EMENDA_BACKUP_SECRET_KEY: {secret: {{ $secret }}, key: secret-key}
{{- end }}

{{- define "emenda.signInEnv" }}
{{- $url := .Values.publicUrl }}
{{- if and (not $url) .Values.ingress.host }}
{{- $url = printf "%s://%s" (empty .Values.ingress.tlsSecret | ternary "http" "https") .Values.ingress.host }}
{{- end }}
{{- with $url }}
EMENDA_PUBLIC_URL: {{ . | quote }}
{{- end }}
{{- with .Values.oidc }}
{{- if .issuer }}
{{- $_ := required "OIDC needs publicUrl or ingress.host." $url }}
EMENDA_OIDC_ISSUER: {{ .issuer | quote }}
EMENDA_OIDC_CLIENT_ID: {{ .clientId | quote }}
EMENDA_OIDC_SCOPES: {{ .scopes | quote }}
EMENDA_OIDC_GROUPS_CLAIM: {{ .groupsClaim | quote }}
EMENDA_OIDC_ADMIN_GROUP: {{ .adminGroup | quote }}
{{- with .existingSecret }}
EMENDA_OIDC_CLIENT_SECRET: {secret: {{ . }}, key: client-secret}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes root, component, own and the service's traits. */}}
{{- define "emenda.serviceEnv" -}}
{{- $values := .root.Values }}
{{- $name := include "emenda.name" .root }}
{{- include "emenda.storeEnv" .root }}
{{- if .database }}
{{- include "emenda.databaseEnv" .root }}
{{- end }}
EMENDA_INTERNAL_TOKEN: {secret: {{ include "emenda.secretName" .root }}, key: internal-token}
EMENDA_LOG_LEVEL: {{ $values.logLevel }}
EMENDA_METRICS_PORT: "9090"
{{- if .tls }}
EMENDA_TLS_DIR: /etc/emenda/tls
{{- end }}
{{- if .calls }}
{{- $addresses := dict }}
{{- range $service, $_ := omit (include "emenda.services" . | fromYaml) "web" }}
{{- $_ := set $addresses $service (printf "dns:///%s-%s:50051" $name $service) }}
{{- end }}
EMENDA_ADDRESSES: {{ toJson $addresses | quote }}
{{- end }}
{{- if eq .component "web" }}
EMENDA_TOKEN: {secret: {{ include "emenda.secretName" .root }}, key: token}
EMENDA_MAX_UPLOAD_MB: {{ int $values.maxUploadMb | quote }}
{{- include "emenda.signInEnv" .root }}
{{- else }}
EMENDA_HEALTH_PORT: "50052"
{{- end }}
{{- if eq .component "controller" }}
{{- $inference := $values.services.inference }}
EMENDA_MAX_TRAININGS: {{ int $values.training.maxConcurrent | quote }}
EMENDA_ANNOTATION_SHARDS: {{ ternary $inference.autoscaling.maxReplicas $inference.replicas $inference.autoscaling.enabled | max 1 | quote }}
{{- else if eq .component "training" }}
EMENDA_JOB_TEMPLATES: {{ $name }}-train
{{- else if eq .component "inference" }}
EMENDA_DEVICE: {{ include "emenda.flavour" . }}
{{- end }}
{{- end }}
