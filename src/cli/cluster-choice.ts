export const KUBECONFIG_DEFAULT = "(default: KUBECONFIG, then ~/.kube/config, then the Pod's ServiceAccount)";

export const KUBECONFIG_FLAG = ['--kubeconfig <file>', `the kubeconfig to use ${KUBECONFIG_DEFAULT}`] as const;

export const CONTEXT_FLAG = ['--context <name>', 'the kubeconfig context to use (default: the current one)'] as const;
