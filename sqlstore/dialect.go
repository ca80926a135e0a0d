package sqlstore

import (
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Dialect is a kind of database.
type Dialect string

// The dialects.
const (
	SQLite     Dialect = "sqlite"     // 3.35 or later
	PostgreSQL Dialect = "postgresql" // through pgx or lib/pq
	MySQL      Dialect = "mysql"      // MariaDB too
)

type dialect struct {
	name Dialect
	// now is the database's clock, in Unix milliseconds.
	now string
	// translate turns a statement written for PostgreSQL into this dialect.
	translate func(string) string
	// prepares is false for PostgreSQL, where the driver's settings decide, as
	// they must behind a pooler such as PgBouncer.
	prepares bool
	// hasSchema counts the visible tables named pageact_schema.
	hasSchema string
	// lock, in a transaction, waits for other migrations; unlock follows its end.
	lock, unlock string
	// isolation lets a migration see what was committed while it waited.
	isolation sql.IsolationLevel
	// contended reports whether a statement lost to another and changed nothing.
	contended func(error) bool
}

var dialects = map[Dialect]*dialect{
	SQLite: {
		name:      SQLite,
		now:       "CAST(ROUND((julianday('now') - 2440587.5) * 86400000) AS INTEGER)",
		translate: strings.NewReplacer("LEAST(", "MIN(").Replace,
		prepares:  true,
		hasSchema: "SELECT COUNT(*) FROM sqlite_master WHERE name = 'pageact_schema'",
		contended: messageMatches(`database (table |schema )?is locked`),
	},
	PostgreSQL: {
		name:      PostgreSQL,
		now:       "CAST(date_part('epoch', clock_timestamp()) * 1000 AS BIGINT)",
		translate: func(text string) string { return text },
		hasSchema: "SELECT COUNT(*) FROM pg_class WHERE relname = 'pageact_schema' AND pg_table_is_visible(oid)",
		lock:      "SELECT 1 FROM pg_advisory_xact_lock(31632294181036916)", // any number of our own
		isolation: sql.LevelReadCommitted,
		contended: func(err error) bool {
			var coded interface{ SQLState() string }
			// A serialization failure, a deadlock, or a race for a unique key.
			return errors.As(err, &coded) && slices.Contains([]string{"40001", "40P01", "23505"}, coded.SQLState())
		},
	},
	MySQL: {
		name:      MySQL,
		now:       "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)",
		translate: translateToMySQL,
		prepares:  true,
		hasSchema: "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'pageact_schema'",
		lock:      "SELECT GET_LOCK('pageact_schema', 3600)",
		unlock:    "DO RELEASE_LOCK('pageact_schema')",
		// A deadlock, a row changed since the snapshot, or a race for a unique key.
		contended: messageMatches(`\bError (1213|1020|1062)\b`),
	},
}

func messageMatches(pattern string) func(error) bool {
	re := regexp.MustCompile(pattern)
	return func(err error) bool { return re.MatchString(err.Error()) }
}

var mysqlRewrites = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`(?s)^INSERT (.*)\sON CONFLICT DO NOTHING( RETURNING 0)?`), "INSERT IGNORE $1"},
	{regexp.MustCompile(`ON CONFLICT \(.*?\) DO UPDATE SET`), "ON DUPLICATE KEY UPDATE"},
	{regexp.MustCompile(`excluded\.(\w+)`), "VALUES($1)"},
	// MySQL has no RETURNING, and counts no row that an UPDATE left as it was.
	// It does report the argument of LAST_INSERT_ID, which answers both,
	// here from an assignment that changes nothing.
	{regexp.MustCompile(`(?s)^(UPDATE pageact_threads SET )(.*)\sRETURNING (\w+)$`), "${1}user_id = IF(LAST_INSERT_ID($3 + 1), user_id, user_id), $2"},
}

func translateToMySQL(text string) string {
	for _, r := range mysqlRewrites {
		text = r.from.ReplaceAllString(text, r.to)
	}
	return text
}

// A statement is SQL ready for one dialect.
type statement struct {
	sql string
	// order, unless nil, gives the index of the argument for each question mark.
	order    []int
	prepared *sql.Stmt
}

var placeholder = regexp.MustCompile(`\$\d+`)

func (d *dialect) compile(text string) *statement {
	st := &statement{sql: strings.ReplaceAll(d.translate(text), "{now}", d.now)}
	if d.name != PostgreSQL {
		st.sql = placeholder.ReplaceAllStringFunc(st.sql, func(numbered string) string {
			n, _ := strconv.Atoi(numbered[1:]) // the pattern admits only digits
			st.order = append(st.order, n-1)
			return "?"
		})
	}
	return st
}

func (st *statement) arrange(args []any) []any {
	if st.order == nil {
		return args
	}
	arranged := make([]any, len(st.order))
	for i, n := range st.order {
		arranged[i] = args[n]
	}
	return arranged
}

func (d *dialect) unreadable(err error) error {
	return fmt.Errorf("cannot read the database in the %s dialect: %w", d.name, err)
}
