{{- /*
The contradictions for which the server refuses a policy. A Pod that starts with one exits, so the release must not
change. Renders nothing.
*/}}

{{- /* A quantity in whole thousandths, rounded up as the server does. Empty if it is too large to compare. */}}
{{- define "plimsoll.milli" -}}
{{- $text := toString . | trim }}
{{- $suffix := regexFind "([KMGTPE]i|[numkMGTPE])$" $text }}
{{- $decimal := dict "n" 1e-9 "u" 1e-6 "m" 1e-3 "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "P" 1e15 "E" 1e18 }}
{{- $binary := dict "Ki" 0x400 "Mi" 0x100000 "Gi" 0x40000000 "Ti" 0x10000000000 "Pi" 0x4000000000000 "Ei" 0x1000000000000000 }}
{{- if and (lt (len $text) 100) (not (regexMatch "[eE][+-]?[0-9]{3}" $text)) }}
{{- mulf (trimSuffix $suffix $text | float64) (get (merge $decimal $binary) $suffix) 1000 | ceil }}
{{- end }}
{{- end }}

{{- /* One map of quantities, as JSON, after an override is laid over "rules". Takes both, the rule and the option. */}}
{{- define "plimsoll.layered" -}}
{{- $merged := dict }}
{{- range $layer := list .under .over }}
{{- $map := get (get $layer $.rule | default dict) $.option }}
{{- if kindIs "map" $map }}
{{- if not $map }}{{ $merged = dict }}{{ end }}
{{- range $resource, $quantity := $map }}
{{- $_ := set $merged $resource (toString $quantity) }}
{{- if eq (toString $quantity) "none" }}{{ $_ = unset $merged $resource }}{{ end }}
{{- end }}
{{- end }}
{{- end }}
{{- toJson $merged }}
{{- end }}

{{- $policy := .Values.policy | default dict }}
{{- $rules := $policy.rules | default dict }}
{{- $places := list (dict "path" "rules" "under" dict "over" $rules) }}
{{- range $index, $override := $policy.overrides | default list }}
{{- $places = append $places (dict "path" (printf "overrides[%d].rules" $index) "under" $rules "over" ($override.rules | default dict)) }}
{{- end }}
{{- $pairs := list (list "resource-defaults" "requests" "limits" "request" "limit") (list "limit-range" "min" "max" "minimum" "maximum") }}
{{- $faults := list }}
{{- range $place := $places }}
{{- range $pair := $pairs }}
{{- $rule := first $pair }}
{{- if hasKey $place.over $rule }}
{{- $of := dict "under" $place.under "over" $place.over "rule" $rule }}
{{- $lows := include "plimsoll.layered" (set $of "option" (index $pair 1)) | fromJson }}
{{- $highs := include "plimsoll.layered" (set $of "option" (index $pair 2)) | fromJson }}
{{- range $resource, $low := $lows }}
{{- $high := get $highs $resource }}
{{- $most := empty $high | ternary "" (include "plimsoll.milli" $high) }}
{{- if and $most (gt (include "plimsoll.milli" $low | float64) (float64 $most)) }}
{{- $faults = append $faults (printf "policy.%s.%s.%s.%s: the %s %s is above the %s %s" $place.path $rule (index $pair 1) $resource (index $pair 3) $low (index $pair 4) $high) }}
{{- end }}
{{- end }}
{{- range $resource, $ratio := include "plimsoll.layered" (set $of "option" "maxLimitRequestRatio") | fromJson }}
{{- if lt (include "plimsoll.milli" $ratio | default "1000" | float64) 1000.0 }}
{{- $faults = append $faults (printf "policy.%s.%s.maxLimitRequestRatio.%s: is below 1, but no limit can be below its request" $place.path $rule $resource) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- if $faults }}
{{- fail (printf "the policy contradicts itself, and Plimsoll would not start with it:\n%s" (join "\n" $faults)) }}
{{- end }}
