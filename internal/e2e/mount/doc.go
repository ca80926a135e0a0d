// Package mount checks that an assistant works on each common router, at its
// default path, under a base path, and with a tenant in the path. It has only tests.
package mount
