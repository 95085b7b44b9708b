scaled: &scaled
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: { name: web }
  spec: &onQueue { scaleTargetRef: { name: web }, triggers: [{ type: kafka }] }
office: &office { timezone: Asia/Kolkata, start: 0 6 * * mon-FRI, end: '0,30 20 */2 * ?', desiredReplicas: '3' }
cpu: &cpu { type: cpu, metricType: Utilization, metadata: { value: '70' } }
memory: &memory { type: memory, metricType: AverageValue, metadata: { value: 512Mi } }
cases:
  - name: cpu and memory alone, with the default minimum
    options: { mode: enforce }
    object: { <<: *scaled, spec: { <<: *onQueue, triggers: [*cpu, *memory] } }
    findings:
      - 'deny: ScaledObject "web" scales to zero on cpu or memory triggers alone, which cannot wake a workload; set minReplicaCount to 1 or more, or add a trigger of another type'
  - name: cpu alone from one replica
    object: { <<: *scaled, spec: { <<: *onQueue, minReplicaCount: 1, triggers: [*cpu] } }
    findings: []
  - name: cpu alone with an idle count
    object: { <<: *scaled, spec: { <<: *onQueue, minReplicaCount: 2, idleReplicaCount: 0, triggers: [*cpu] } }
    findings:
      - 'warn: ScaledObject "web" scales to zero on cpu or memory triggers alone, which cannot wake a workload; remove idleReplicaCount, or add a trigger of another type'
  - name: cpu beside a cron trigger
    object: { <<: *scaled, spec: { <<: *onQueue, triggers: [*cpu, { type: cron, metadata: *office }] } }
    findings: []
  - name: a zone that does not exist
    options: { mode: enforce }
    object:
      {
        <<: *scaled,
        spec: { <<: *onQueue, triggers: [{ type: cron, metadata: { <<: *office, timezone: Europe/Munich } }] },
      }
    findings:
      - 'warn: a cron trigger of ScaledObject "web" has timezone "Europe/Munich", but there is no such time zone; use a name from the IANA database, such as Europe/Berlin or UTC'
  - name: a zone in the wrong case
    object:
      {
        <<: *scaled,
        spec: { <<: *onQueue, triggers: [{ type: cron, metadata: { <<: *office, timezone: Europe/BERLIN } }] },
      }
    findings:
      - 'warn: a cron trigger of ScaledObject "web" has timezone "Europe/BERLIN", but there is no such time zone; use a name from the IANA database, such as Europe/Berlin or UTC'
  - name: Sunday as 7, and an hour of 24
    object:
      {
        <<: *scaled,
        spec:
          { <<: *onQueue, triggers: [{ type: cron, metadata: { <<: *office, start: 0 6 * * 7, end: 0 24 * * * } }] },
      }
    findings:
      - 'warn: a cron trigger of ScaledObject "web" has start "0 6 * * 7", but the day of the week goes from 0 to 6; write minute, hour, day of the month, month and day of the week, such as "0 6 * * 1-5"'
      - 'warn: a cron trigger of ScaledObject "web" has end "0 24 * * *", but the hour goes from 0 to 23; write minute, hour, day of the month, month and day of the week, such as "0 6 * * 1-5"'
  - name: a field for seconds, and a range over midnight
    object:
      {
        <<: *scaled,
        spec:
          {
            <<: *onQueue,
            triggers: [{ type: cron, metadata: { <<: *office, start: 0 0 6 * * *, end: 0 22-2 * * * } }],
          },
      }
    findings:
      - 'warn: a cron trigger of ScaledObject "web" has start "0 0 6 * * *", but it needs 5 fields and has 6; write minute, hour, day of the month, month and day of the week, such as "0 6 * * 1-5"'
      - 'warn: a cron trigger of ScaledObject "web" has end "0 22-2 * * *", but the range for the hour runs backwards; write minute, hour, day of the month, month and day of the week, such as "0 6 * * 1-5"'
  - name: the same start and end
    object:
      {
        <<: *scaled,
        spec: { <<: *onQueue, triggers: [{ type: cron, metadata: { <<: *office, start: 0 6 * * *, end: 0 6 * * * } }] },
      }
    findings:
      - 'warn: a cron trigger of ScaledObject "web" has the same start and end; set end to the time at which to scale back'
  - name: settings that are missing or no number
    object:
      {
        <<: *scaled,
        spec:
          {
            <<: *onQueue,
            triggers: [{ type: cron, metadata: { start: 0 6 * * *, end: 0 8 * * *, desiredReplicas: many } }],
          },
      }
    findings:
      - 'warn: a cron trigger of ScaledObject "web" has no timezone; use a name from the IANA database, such as Europe/Berlin or UTC'
      - 'warn: a cron trigger of ScaledObject "web" has desiredReplicas "many", but it is not a whole number; set the number of replicas to run from start to end, such as "3"'
  - name: a cron trigger for no replicas
    options: { mode: enforce }
    object:
      {
        <<: *scaled,
        spec: { <<: *onQueue, triggers: [{ type: cron, metadata: { <<: *office, desiredReplicas: '0' } }] },
      }
    findings:
      - 'warn: a cron trigger of ScaledObject "web" has desiredReplicas 0, which KEDA treats as unset; set start and end to the hours in which it runs, and set minReplicaCount to 0 for the rest'
  - name: the type of metric in its former place, absent and wrong
    options: { mode: enforce }
    object:
      {
        <<: *scaled,
        spec:
          {
            <<: *onQueue,
            minReplicaCount: 1,
            triggers:
              [
                { type: cpu, metadata: { type: Utilization, value: '60' } },
                { type: memory },
                { <<: *cpu, metricType: Value },
              ],
          },
      }
    findings:
      - 'warn: a cpu trigger of ScaledObject "web" has metadata.type, which KEDA refuses from version 2.18; move it to the trigger''s metricType'
      - 'deny: a memory trigger of ScaledObject "web" has no metricType; set metricType to Utilization or AverageValue'
      - 'deny: a cpu trigger of ScaledObject "web" has metricType "Value"; set metricType to Utilization or AverageValue'
  - name: values that do not suit the type of metric
    options: { mode: enforce }
    object:
      {
        <<: *scaled,
        spec:
          {
            <<: *onQueue,
            minReplicaCount: 1,
            triggers: [{ <<: *cpu, metadata: { value: 70% } }, { <<: *memory, metadata: { value: 1GB } }],
          },
      }
    findings:
      - 'deny: a cpu trigger of ScaledObject "web" has value "70%", but it is not a whole number; give a percentage of the request without the sign, such as "70"'
      - 'deny: a memory trigger of ScaledObject "web" has value "1GB", but it is not a quantity; give the amount for each Pod, such as "500m" or "512Mi"'
  - name: a misspelt type
    options: { mode: enforce }
    object: { <<: *scaled, spec: { <<: *onQueue, triggers: [{ type: Prometheus }] } }
    findings:
      - 'warn: ScaledObject "web" has a trigger of type "Prometheus", which KEDA does not know; write prometheus'
  - name: types that are rare, or newer than this rule
    object:
      {
        <<: *scaled,
        spec: { <<: *onQueue, triggers: [{ type: mssql }, { type: redis-streams }, { type: unheard-of }] },
      }
    findings: []
  - name: utilization of a queue
    options: { mode: enforce }
    object: { <<: *scaled, spec: { <<: *onQueue, triggers: [{ type: kafka, metricType: Utilization }] } }
    findings:
      - 'warn: a trigger of type "kafka" of ScaledObject "web" has metricType Utilization, which is only for cpu and memory; set metricType to AverageValue or Value'
  - name: cached metrics, and one name twice
    options: { mode: enforce }
    object:
      {
        <<: *scaled,
        spec:
          {
            <<: *onQueue,
            triggers:
              [{ type: kafka, name: load, useCachedMetrics: true }, { <<: *cpu, name: load, useCachedMetrics: true }],
          },
      }
    findings:
      - 'deny: a cpu trigger of ScaledObject "web" has useCachedMetrics, which that type does not support; remove it'
      - 'deny: ScaledObject "web" has two triggers named "load"; give each its own name'
  - name: no trigger
    options: { mode: enforce }
    object: { <<: *scaled, spec: { <<: *onQueue, triggers: [] } }
    findings:
      - 'warn: ScaledObject "web" has no trigger; add one'
  - name: a minimum above the default maximum
    options: { mode: enforce }
    object: { <<: *scaled, spec: { <<: *onQueue, minReplicaCount: 101 } }
    findings:
      - 'deny: ScaledObject "web" has minReplicaCount 101, above its maximum of 100; lower it, or raise maxReplicaCount'
  - name: a fixed count, with an idle one below it
    object: { <<: *scaled, spec: { <<: *onQueue, minReplicaCount: 3, maxReplicaCount: 3, idleReplicaCount: 0 } }
    findings: []
  - name: an idle count without a minimum
    options: { mode: enforce }
    object: { <<: *scaled, spec: { <<: *onQueue, idleReplicaCount: 0 } }
    findings:
      - 'deny: ScaledObject "web" has idleReplicaCount 0, which is not below its minimum of 0; remove it, or raise minReplicaCount'
  - name: an idle count beside a written minimum of 0
    object: { <<: *scaled, spec: { <<: *onQueue, idleReplicaCount: 0, minReplicaCount: 0 } }
    findings: []
  - name: a fallback on cpu alone
    options: { mode: enforce }
    object:
      {
        <<: *scaled,
        spec:
          {
            <<: *onQueue,
            minReplicaCount: 1,
            fallback: &fallback { failureThreshold: 3, replicas: 2 },
            triggers: [*cpu],
          },
      }
    findings:
      - 'warn: ScaledObject "web" has a fallback, which KEDA does not support with cpu or memory triggers alone; remove it'
  - name: a fallback beside a queue
    object: { <<: *scaled, spec: { <<: *onQueue, fallback: *fallback, triggers: [*cpu, { type: kafka }] } }
    findings: []
  - name: a formula without a target, on utilization
    options: { mode: enforce }
    object:
      {
        <<: *scaled,
        spec: { <<: *onQueue, advanced: { scalingModifiers: { formula: a + b, metricType: Utilization } } },
      }
    findings:
      - 'deny: the scalingModifiers of ScaledObject "web" have no target above 0; give the value of the formula to scale on, such as "10"'
      - 'deny: the scalingModifiers of ScaledObject "web" have metricType Utilization, which is only for cpu and memory; set metricType to AverageValue or Value'
  - name: a target without a formula
    options: { mode: enforce }
    object: { <<: *scaled, spec: { <<: *onQueue, advanced: { scalingModifiers: { target: '2' } } } }
    findings:
      - 'deny: the scalingModifiers of ScaledObject "web" have no formula; add one, or remove them'
  - name: a formula with its target
    object: { <<: *scaled, spec: { <<: *onQueue, advanced: { scalingModifiers: { formula: a + b, target: '0.5' } } } }
    findings: []
  - name: a name too long for a label
    options: { mode: enforce }
    object:
      {
        <<: *scaled,
        metadata: { name: wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww },
        spec: { <<: *onQueue, minReplicaCount: 1 },
      }
    findings:
      - 'deny: the name of this ScaledObject has 64 characters, but KEDA puts it into a label, which holds at most 63; shorten it'
