// Package history records the revisions of an add-on, and says which rollbacks are in effect.
//
// A revision is one change of the add-on on its clusters. Its entry in the AddOnHistory is what users see. Its
// [Snapshot] holds what each cluster had, and is what a rollback returns to. [Next] works both out from the clusters'
// assignments, and does no I/O.
package history
