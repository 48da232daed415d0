{{- range $domain, $patterns := include "slipway.domains" . | fromYaml }}
{{- range $pattern := $patterns }}
{{- range $path, $_ := $.Files.Glob (print "files/crds/" $pattern) }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $present := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $crd.metadata.name }}
{{- if or (not $present) (dig "metadata" "labels" "slipway.dev/crd" "" $present) }}
{{- /* Keep the CRD on uninstall: deleting a CRD deletes its objects, and so their clusters. */}}
{{- $_ := merge $crd.metadata (dict "annotations" (dict "helm.sh/resource-policy" "keep") "labels" (dict "slipway.dev/crd" $domain)) }}
---
{{ toJson $crd }}
{{- else }}
{{- fail (printf "the CRD %s is another provider's, and is never replaced; leave %s off, or remove that provider first" $crd.metadata.name $domain) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
