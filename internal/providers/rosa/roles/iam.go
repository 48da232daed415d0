package roles

import (
	"context"
	"fmt"

	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

func roleTitle(name string) string { return "the role " + name }

// readRoles returns the roles that exist, whoever owns them. One that has been seen is not polled while others are
// waited for; a write to it makes the next read call IAM anyway.
func (s *session) readRoles(ctx context.Context, names ...string) (map[string]*amazon.Role, error) {
	found := map[string]*amazon.Role{}
	for _, name := range names {
		role, err := s.aws.Settled().Role(ctx, name)
		if role == nil && err == nil {
			role, err = s.aws.Role(ctx, name)
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", roleTitle(name), err)
		}
		if role != nil {
			found[name] = role
			delete(s.record.Unseen, roleTitle(name))
		}
	}
	return found, nil
}

// ensureRoles returns nil once all roles have been read back with their policies. live holds only the object's own.
func (s *session) ensureRoles(ctx context.Context, wanted []amazon.Role, live map[string]*amazon.Role) error {
	var creates []record.Create
	var incomplete []string
	for _, role := range wanted {
		if live[role.Name] == nil {
			send := func(ctx context.Context) error { return s.aws.CreateRole(ctx, role) }
			creates = append(creates, record.Create{Name: roleTitle(role.Name), Send: send})
			incomplete = append(incomplete, role.Name)
			continue
		}
		changes := rules.CompareRole(role, live[role.Name])
		if changes.None() {
			continue
		}
		incomplete = append(incomplete, role.Name)
		if err := s.changeRole(ctx, role, changes); err != nil {
			return fmt.Errorf("completing %s: %w", roleTitle(role.Name), err)
		}
	}

	if err := s.record.Create(ctx, creates...); err != nil || len(incomplete) == 0 {
		return err
	}
	return lifecycle.Waiting("Creating", "creating the roles %s", lifecycle.FirstFew(incomplete))
}

func (s *session) changeRole(ctx context.Context, role amazon.Role, changes rules.RoleChanges) error {
	// Even if no request is sent because of a back-off, IAM may show an earlier one by now.
	s.aws.ExpireRole(role.Name)
	// The boundary comes first, since it limits what the policies allow.
	if changes.Boundary {
		if err := s.aws.SetBoundary(ctx, role.Name, role.Boundary); err != nil {
			return err
		}
	}
	if changes.Trust {
		if err := s.aws.SetTrust(ctx, role.Name, role.Trust); err != nil {
			return err
		}
	}
	for _, policy := range changes.Attach {
		if err := s.aws.AttachPolicy(ctx, role.Name, policy); err != nil {
			return err
		}
	}
	return nil
}

// deleteRoles returns nil once none of the names is that of one of the object's own roles.
func (s *session) deleteRoles(ctx context.Context, names []string, live map[string]*amazon.Role) error {
	var left []string
	for _, name := range names {
		role := live[name]
		if role == nil || !rules.Owns(s.owner, role.Tags) {
			continue
		}
		left = append(left, name)
		s.aws.ExpireRole(name)
		if err := s.aws.DeleteRole(ctx, role); err != nil {
			return fmt.Errorf("deleting %s: %w", roleTitle(name), err)
		}
	}
	if len(left) > 0 {
		return lifecycle.Waiting("Deleting", "deleting the roles %s", lifecycle.FirstFew(left))
	}
	return nil
}
