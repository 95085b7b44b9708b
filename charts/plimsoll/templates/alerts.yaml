{{- if .Values.alerts.enabled }}
{{- if not (or .Values.serviceMonitor.enabled .Values.alerts.selector) }}
{{- fail "alerts.enabled needs metrics: set serviceMonitor.enabled, or alerts.selector to the labels that your own scrape gives Plimsoll" }}
{{- end }}
{{- $name := include "plimsoll.fullname" . }}
{{- $ours := .Values.alerts.selector | default (printf "job=%q,namespace=%q" $name .Release.Namespace) | trim }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "plimsoll.labels" . | fromYaml) (.Values.alerts.labels | default dict) | toYaml | nindent 4 }}
spec:
  groups:
    - name: plimsoll
      rules:
        - alert: PlimsollDown
          expr: |-
            absent(plimsoll_policy_info{ {{- $ours -}} })
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: No replica of Plimsoll can be scraped.
            description: Look at its Pods, and at any NetworkPolicy between them and Prometheus.
        {{- /* Only the API server knows of calls that never arrive. It counts them apart for Ignore and for Fail. */}}
        - alert: PlimsollWebhookUnreachable
          expr: |-
            sum by (name) (rate(apiserver_admission_webhook_fail_open_count{name=~".*plimsoll.dev"}[5m])) > 0
            or
            sum by (name) (rate(apiserver_admission_webhook_rejection_count{name=~".*plimsoll.dev",error_type="calling_webhook_error"}[5m])) > 0
          labels: { severity: critical }
          annotations:
            summary: {{ "The API server's calls to {{ $labels.name }} fail." | quote }}
            description: Objects are admitted unchecked or, under failurePolicy Fail, refused. Run helm test, and afterwards plimsoll scan.
        - alert: PlimsollCertificateExpiring
          expr: |-
            min(plimsoll_certificate_expiry_timestamp_seconds{ {{- $ours -}} }) - time() < 14 * 86400
            or
            min(plimsoll_ca_expiry_timestamp_seconds{ {{- $ours -}} }) - time() < 30 * 86400
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: {{ "Plimsoll's certificate or its CA expires in {{ $value | humanizeDuration }}." | quote }}
            description: Renewal is not happening. The log of Plimsoll, or of whatever issues the certificate, says why.
        - alert: PlimsollCertificateUntrusted
          expr: |-
            min(plimsoll_certificate_trusted{ {{- $ours -}} }) == 0
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: A webhook's caBundle lacks the CA of Plimsoll's certificate.
            description: Something may be overwriting it, or Plimsoll may have lost permission to patch it.
        - alert: PlimsollCacheStale
          expr: |-
            max by (kind) (plimsoll_cache_coverage{ {{- $ours -}} ,coverage=~"stale|unsynced"})
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: {{ "Plimsoll has no current view of {{ $labels.kind }} objects." | quote }}
            description: The rules that need them are skipped. Its log says why the API server cannot be read.
        - alert: PlimsollPolicyRejected
          expr: |-
            min(plimsoll_policy_last_reload_successful{ {{- $ours -}} }) == 0
          for: 2m
          labels: { severity: warning }
          annotations:
            summary: Plimsoll has rejected its policy file.
            description: An older policy is in force, and a restart would fail. Its log names the line.
        - alert: PlimsollRuleFailing
          expr: |-
            sum by (rule) (rate(plimsoll_rule_errors_total{ {{- $ours -}} }[10m])) > 0
          labels: { severity: warning }
          annotations:
            summary: {{ "Plimsoll's rule {{ $labels.rule }} throws errors." | quote }}
            description: It gives no verdict on those objects. The log has the cause.
{{- end }}
