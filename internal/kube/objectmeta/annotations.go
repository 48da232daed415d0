package objectmeta

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Orphans reports whether deleting obj should leave in place what was created for it.
// Any policy other than "delete" orphans, so that a misspelled policy destroys nothing.
func Orphans(obj metav1.Object) bool {
	policy := obj.GetAnnotations()[DeletionPolicy]
	if policy != "" && policy != Delete {
		return true
	}
	return slices.Contains(obj.GetFinalizers(), metav1.FinalizerOrphanDependents)
}

// Adopts reports whether obj may take over what it did not create.
func Adopts(obj metav1.Object) bool { return obj.GetAnnotations()[Adopt] == "true" }

// Paused reports whether obj is to be left alone for now.
func Paused(obj metav1.Object) bool {
	_, paused := obj.GetAnnotations()[Pause]
	return paused
}

// Forced reports whether the deletion of obj may skip cleanup that cannot be done.
func Forced(obj metav1.Object) bool {
	value, set := obj.GetAnnotations()[ForceDelete]
	return set && value != "false"
}

// DeletionAnnotations returns the annotations of obj that say how it is to be deleted.
func DeletionAnnotations(obj metav1.Object) map[string]string {
	annotations := map[string]string{}
	if Orphans(obj) {
		annotations[DeletionPolicy] = Orphan
	}
	if Forced(obj) {
		annotations[ForceDelete] = "true"
	}
	if ApprovesAll(obj) {
		annotations[ApproveDeletion] = ApproveAll
	}
	return annotations
}

// Approvals returns the ids of the deletions that obj approves.
func Approvals(obj metav1.Object) []string {
	return strings.Fields(strings.ReplaceAll(obj.GetAnnotations()[ApproveDeletion], ",", " "))
}

// ApprovesAll reports whether obj is terminating, with an approval of every consequence.
func ApprovesAll(obj metav1.Object) bool {
	return obj.GetDeletionTimestamp() != nil && slices.Contains(Approvals(obj), ApproveAll)
}

// HasOneTime reports whether obj has annotations that were set for one removal.
func HasOneTime(obj metav1.Object) bool { return obj.GetAnnotations()[OneTime] != "" }

// ClearOneTime removes the annotations that were set for one removal.
func ClearOneTime(obj metav1.Object) {
	annotations := obj.GetAnnotations()
	for _, key := range strings.Fields(annotations[OneTime]) {
		delete(annotations, key)
	}
	delete(annotations, OneTime)
	obj.SetAnnotations(annotations)
}

const gitSyncSetPrefix = "gitsync:"

// GitSyncSet returns the apply set of a GitSync's objects.
func GitSyncSet(sync metav1.Object) string {
	return gitSyncSetPrefix + sync.GetNamespace() + "/" + sync.GetName()
}

// GitSyncOfSet names the GitSync that an apply set belongs to, if any.
func GitSyncOfSet(set string) (types.NamespacedName, bool) {
	rest, isGitSync := strings.CutPrefix(set, gitSyncSetPrefix)
	namespace, name, _ := strings.Cut(rest, "/")
	return types.NamespacedName{Namespace: namespace, Name: name}, isGitSync && name != ""
}

// GitSyncOf names the GitSync that has applied obj, if any.
func GitSyncOf(obj metav1.Object) (types.NamespacedName, bool) {
	return GitSyncOfSet(obj.GetAnnotations()[SetOwner])
}
