groups:
- name: slipway
  rules:
  - alert: SlipwayHasNoLeader
    expr: absent(leader_election_master_status{namespace="slipway-system"} == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No replica of slipway-manager leads, or none is scraped.
      description: No change reaches the fleet, and no cluster is created or deleted. Look at the pods in the namespace slipway-system.
  - alert: SlipwayAddOnFails
    expr: sum by (add_on) (slipway_add_ons{state=~"Stalled|Retrying"}) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Add-on {{ $labels.add_on }} fails on {{ $value }} clusters.
      description: "`slipway status --problems` gives the cause."
  - alert: SlipwayClusterFails
    expr: sum(slipway_spokes{state=~"Stalled|Retrying"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} clusters are stalled, or keep failing."
      description: "`slipway status --problems` gives the causes."
  - alert: SlipwayAddOnIsUnhealthy
    expr: sum by (add_on) (slipway_unhealthy_add_ons) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The objects of add-on {{ $labels.add_on }} are not healthy on {{ $value }} clusters.
      description: "`slipway status --problems` names the workload and its cause."
  - alert: SlipwayRolloutFailed
    expr: sum(slipway_rollouts{phase=~"Halted|RollingBack|RolledBack"}) > 0
    for: 1m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} rollouts have failed."
      description: Correct the add-on, or run `slipway retry`.
  - alert: SlipwayGitSyncFails
    expr: sum(slipway_git_syncs{state=~"Stalled|Retrying"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} GitSyncs do not apply their latest commit."
      description: "`slipway status` names the commit, the file and the line."
  - alert: SlipwayApprovalIsWaiting
    expr: sum by (kind) (slipway_pending_approvals) > 0
    for: 4h
    labels: {severity: info}
    annotations:
      summary: A {{ $labels.kind }} has been waiting for an approval for four hours.
      description: "`slipway approve` lists what waits."
  - alert: SlipwayCloudRequestsFail
    expr: >-
      sum by (host) (rate(slipway_cloud_requests_total{code=~"0|401|403|429|5.."}[30m]))
      / sum by (host) (rate(slipway_cloud_requests_total[30m])) > 0.5
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Most requests to {{ $labels.host }} fail.
      description: Check the credentials, and the status of the service.
