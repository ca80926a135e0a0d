// Package linearizable checks, with porcupine, that concurrent claims,
// reservations and leases on every store could have happened one at a time.
package linearizable
