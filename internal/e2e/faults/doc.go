// Package faults runs two real replicas on a PostgreSQL of its own, breaks
// them in the ways that production does, and judges what ran from a ledger
// that the library never touches. It has only tests, which need Linux.
package faults
