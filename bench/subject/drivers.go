//go:build !nodrivers

package main

// A host has its driver already, so ../weigh leaves these out.
import (
	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	_ "modernc.org/sqlite"             // the driver "sqlite"
)
