apiVersion: v2
name: slipway
description: Slipway's controllers, for a management cluster
# The CRDs' validation rules need this version. The domain hosted needs 1.32.
kubeVersion: ">=1.29.0-0"
version: 0.0.0-dev
appVersion: 0.0.0-dev
