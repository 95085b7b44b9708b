// What Plimsoll's defaults do to a Pod, as far as Pepr can without cluster state. It is run where Pepr is installed.
import { a, Capability, PeprModule } from 'pepr';

const policy = new Capability({ name: 'policy', description: 'Defaults, token and checks', namespaces: [] });
const containersOf = (spec) => [...(spec.initContainers ?? []), ...spec.containers];
const isToken = ({ name }) => name.startsWith('kube-api-access-');

policy
  .When(a.Pod)
  .IsCreated()
  .Mutate(({ Raw: { spec } }) => {
    for (const container of containersOf(spec)) {
      container.resources = {
        ...container.resources,
        requests: { cpu: '100m', memory: '128Mi', ...container.resources?.requests },
      };
    }
    if (spec.serviceAccountName !== 'default' || spec.automountServiceAccountToken) return;
    spec.automountServiceAccountToken = false;
    spec.volumes = spec.volumes?.filter((volume) => !isToken(volume));
    for (const container of containersOf(spec))
      container.volumeMounts = container.volumeMounts?.filter((mount) => !isToken(mount));
  })
  .Validate((request) => {
    const { spec } = request.Raw;
    if (!containersOf(spec).some(({ resources }) => resources?.requests)) return request.Deny('the Pod is BestEffort');
    const warnings = spec.containers.flatMap(({ name, resources, readinessProbe }) => [
      ...(resources?.limits?.memory ? [] : [`${name} has no memory limit`]),
      ...(readinessProbe ? [] : [`${name} has no readiness probe`]),
    ]);
    return request.Approve(warnings);
  });

const manifest = {
  description: 'benchmark',
  pepr: { uuid: 'benchmark', onError: 'ignore', alwaysIgnore: { namespaces: [] } },
};
new PeprModule(manifest, [policy], { deferStart: true }).start({ port: Number(process.argv[2]), host: '127.0.0.1' });
