apiVersion: v2
name: plimsoll
description: An admission webhook that tells you at kubectl apply whether a workload can run, and how to fix it
type: application
version: 0.2.0
appVersion: 0.2.0
keywords: [admission-webhook, policy, resources, quota]
