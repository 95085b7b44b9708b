- id: plimsoll
  name: plimsoll check
  description: Find Kubernetes workloads that cannot run. Give the paths and flags of plimsoll check in args.
  language: node
  entry: plimsoll check
  args: [--render, .]
  # Manifests are judged together, so the changed files alone would not do.
  pass_filenames: false
  files: (\.(ya?ml|json|tpl|tgz|env)|Kustomization)$
