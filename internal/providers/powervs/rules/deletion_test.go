package rules

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func TestOrphanedByParent(t *testing.T) {
	var (
		staying  = Parent{Exists: true, Orphans: true}
		deleted  = Parent{Exists: true, Orphans: true, Terminating: true}
		deleting = Parent{Exists: true, Terminating: true}
		gone     = Parent{}
	)
	for _, test := range []struct {
		name                                 string
		parents                              []Parent
		recorded, namespaceTerminating, want bool
	}{
		{name: "an orphaning parent stays", parents: []Parent{staying}, recorded: true},
		{name: "an orphaning parent is deleted", parents: []Parent{deleting, deleted}, want: true},
		{name: "another parent is deleted", parents: []Parent{deleting, staying}, recorded: true},
		{name: "its namespace is deleted", parents: []Parent{staying}, namespaceTerminating: true, want: true},
		{name: "no parent orphans", parents: []Parent{deleting}, namespaceTerminating: true},
		{name: "an orphaning parent is gone", parents: []Parent{gone}, recorded: true, want: true},
		{name: "an ordinary parent is gone", parents: []Parent{gone}},
	} {
		t.Run(test.name, func(t *testing.T) {
			record := &Record{ParentOrphans: test.recorded}
			require.Equal(t, test.want, OrphanedByParent(record, test.parents, test.namespaceTerminating))
		})
	}
}

func TestOnlyACompleteRecordProvesThatThereIsNothingToDelete(t *testing.T) {
	shared := unmanagedEntryOf(ibm.Gateway, "shared")
	require.True(t, NothingToDelete(completeRecordOf()))
	require.True(t, NothingToDelete(completeRecordOf(shared)))
	require.False(t, NothingToDelete(completeRecordOf(shared, entryOf(ibm.VPC, "vpc"))))
	require.False(t, NothingToDelete(recordOf()))
}

func TestSecretsForDeletion(t *testing.T) {
	record := &Record{Secret: "recorded"}
	require.Equal(t, []string{"spec"}, SecretsForDeletion(record, []string{"spec"}))
	require.Empty(t, SecretsForDeletion(record, nil))

	record.Entries = []*Entry{entryOf(ibm.VM, "vm")}
	require.Equal(t, []string{"spec", "recorded"}, SecretsForDeletion(record, []string{"spec"}))
	require.Equal(t, []string{"recorded"}, SecretsForDeletion(record, []string{"recorded"}))
	require.Equal(t, []string{"recorded"}, SecretsForDeletion(record, nil))
}

func TestMayDeleteWithoutLogin(t *testing.T) {
	rejected := lifecycle.Stalled("BadCredentials", "rejected")
	for _, test := range []struct {
		name     string
		record   *Record
		loginErr error
		want     bool
	}{
		{"no credentials to try", recordOf(), nil, true},
		{"rejected credentials", recordOf(), rejected, true},
		{"an outage", recordOf(), lifecycle.Retrying("ServiceUnavailable", "down"), false},
		{"an unknown error", recordOf(), errors.New("unknown"), false},
		{"a create was sent", recordOf(entryOf(ibm.VM, "")), rejected, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, MayDeleteWithoutLogin(test.record, test.loginErr))
		})
	}
}

func TestMayDelete(t *testing.T) {
	for _, test := range []struct {
		name    string
		entry   *Entry
		want    bool
		verdict string
	}{
		{"managed", entryOf(ibm.VPC, "a"), true, "ok"},
		{"unmanaged", unmanagedEntryOf(ibm.VPC, "a"), false, "ok"},
		{"a later release's kind", entryOf("bucket", "a"), false, "Stalled UnknownKind"},
		{"a later release's kind, unmanaged", unmanagedEntryOf("bucket", "a"), false, "ok"},
	} {
		t.Run(test.name, func(t *testing.T) {
			mayDelete, err := MayDelete(test.entry)
			require.Equal(t, test.want, mayDelete)
			require.Equal(t, test.verdict, verdict(err))
		})
	}
}

func TestAwaitsDeleteRequest(t *testing.T) {
	require.True(t, AwaitsDeleteRequest(entryOf(ibm.Workspace, "a")))
	require.False(t, AwaitsDeleteRequest(nil))
	require.False(t, AwaitsDeleteRequest(entryOf(ibm.Workspace, "")))
	require.False(t, AwaitsDeleteRequest(unmanagedEntryOf(ibm.Workspace, "a")))
	require.False(t, AwaitsDeleteRequest(&Entry{Ref: ibm.Ref{ID: "a"}, DeletedAt: now}))
}

func TestADeleteRequestIsRepeatedOnlyIfItHadNoEffect(t *testing.T) {
	for _, test := range []struct {
		name       string
		deletedAt  time.Time
		phase      ibm.Phase
		inProgress bool
	}{
		{"never sent", time.Time{}, ibm.Ready, false},
		{"somebody else's", time.Time{}, ibm.Deleting, true},
		{"just sent", now.Add(-time.Minute), ibm.Ready, true},
		{"slow", now.Add(-time.Hour), ibm.Deleting, true},
		{"ignored", now.Add(-5 * time.Minute), ibm.Ready, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := DeletionInProgress(&Entry{DeletedAt: test.deletedAt}, &ibm.Resource{Phase: test.phase}, now)
			require.Equal(t, test.inProgress, got)
		})
	}
}

func TestTagHolder(t *testing.T) {
	vm := entryOf(ibm.VM, "vm")
	record := recordOf(entryOf(ibm.Subnet, ""), vm, unmanagedEntryOf(ibm.Gateway, "shared"))
	for _, test := range []struct {
		name  string
		entry Entry
		want  *Entry
	}{
		{"a managed holder", Entry{TaggedVia: "vm"}, vm},
		{"an unmanaged holder", Entry{TaggedVia: "shared"}, nil},
		{"tags of its own", Entry{}, nil},
		{"unmanaged", Entry{TaggedVia: "vm", Unmanaged: true}, nil},
		{"deleted already", Entry{TaggedVia: "vm", DeletedAt: now}, nil},
	} {
		t.Run(test.name, func(t *testing.T) { require.Equal(t, test.want, TagHolder(record, &test.entry)) })
	}
}

func TestDeletionOrder(t *testing.T) {
	record := recordOf()
	for _, kind := range []ibm.Kind{
		ibm.Workspace, ibm.DHCPServer, ibm.VPC, ibm.Subnet, ibm.SecurityGroup, ibm.LoadBalancer, ibm.Gateway,
		ibm.Connection,
	} {
		record.Entries = append(record.Entries, entryOf(kind, "id"))
	}
	all := record.Entries

	for _, want := range [][]ibm.Kind{
		{ibm.DHCPServer, ibm.LoadBalancer, ibm.Connection},
		{ibm.Workspace, ibm.Subnet, ibm.SecurityGroup, ibm.Gateway},
		{ibm.VPC},
	} {
		var deletable []ibm.Kind
		var waiting []*Entry
		for _, entry := range record.Entries {
			if HasDependents(record, entry, all, time.Now()) {
				waiting = append(waiting, entry)
			} else {
				deletable = append(deletable, entry.Kind)
			}
		}
		require.Equal(t, want, deletable)
		record = recordOf(waiting...)
	}
	require.Empty(t, record.Entries)
}

func TestAnEntryDoesNotWaitForOneThatStays(t *testing.T) {
	subnet := entryOf(ibm.Subnet, "subnet")
	record := recordOf(subnet, entryOf(ibm.LoadBalancer, "balancer"))
	require.False(t, HasDependents(record, subnet, []*Entry{subnet}, time.Now()))
}

func TestAWorkspaceWithContentsIsKept(t *testing.T) {
	data := ibm.Resource{Phase: ibm.Ready}
	deleting := ibm.Resource{Phase: ibm.Deleting}
	bootable := ibm.Resource{Phase: ibm.Ready, Bootable: true}
	blockedAt := time.Now()
	check := func(after time.Duration, contents ...ibm.Resource) error {
		return CheckWorkspaceEmpty(&Entry{BlockedSince: blockedAt}, contents, blockedAt.Add(after))
	}

	require.NoError(t, check(0))
	require.Equal(t, "keep", verdict(check(0, data)))
	require.Equal(t, "keep", verdict(check(0, deleting, data)))
	require.Equal(t, "Waiting Deleting", verdict(check(time.Hour, deleting)))
	require.Equal(t, "Waiting Deleting", verdict(check(time.Minute, bootable)))
	require.Equal(t, "keep", verdict(check(time.Hour, bootable)))
}

func TestTagsThatWereReplacedAMomentAgoAreNotBelieved(t *testing.T) {
	former := ibm.OwnerTags{HubID: "old", Namespace: "team", Name: "c"}
	third := ibm.OwnerTags{HubID: "third", Namespace: "team", Name: "c"}
	mixed := ibm.OwnerTags{HubID: "old+new", Namespace: "team", Name: "c"}
	retaggedAt := time.Now()
	entry := &Entry{}
	require.NoError(t, AwaitRetagging(entry, former, retaggedAt))
	entry.MarkRetagged(former, retaggedAt)

	soon := retaggedAt.Add(time.Minute)
	require.True(t, IsTransient(AwaitRetagging(entry, former, soon)))
	require.True(t, IsTransient(AwaitRetagging(entry, mixed, soon)))
	require.NoError(t, AwaitRetagging(entry, third, soon))
	require.NoError(t, AwaitRetagging(entry, former, retaggedAt.Add(time.Hour)))
}
