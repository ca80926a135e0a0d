package sqlstore

// Statements are written for PostgreSQL, and translated by each dialect.
// {now} is the database's clock.

const (
	isRunning = `(lease_token <> 0 AND lease_lapses > {now})`

	threadColumns = `id, title, updated, version, horizon,
		CASE WHEN ` + isRunning + ` THEN 1 ELSE 0 END, CASE WHEN current_of IS NULL THEN 0 ELSE 1 END`

	// A load is the thread's row and, in the same columns, one for each
	// message: no id, the body as the title, and the seq as the last.
	// $2 is the client key to find, $3 the greatest seq, and $4 the limit.
	loadHead = `SELECT ` + threadColumns + `,
		COALESCE((SELECT MAX(seq) FROM pageact_messages WHERE thread = t.id AND client_key = $2 AND seq <= t.last_seq), 0)
		FROM pageact_threads t WHERE `
	loadBodies = `
		UNION ALL SELECT NULL, m.body, 0, 0, 0, 0, 0, m.seq
		FROM pageact_threads t JOIN pageact_messages m ON m.thread = t.id AND m.seq <= LEAST(t.last_seq, $3)
		AND m.seq > CASE WHEN $4 = 0 THEN t.horizon - 1 ELSE LEAST(t.last_seq, $3) - $4 END
		WHERE `
	loadCurrent = loadHead + `t.current_of = $1` + loadBodies + `t.current_of = $1`
	loadNamed   = loadHead + `t.owner = $1 AND t.id = $5` + loadBodies + `t.owner = $1 AND t.id = $5`

	// The three statements that admit a change share their first arguments:
	// $1 thread, $2 title, $3 horizon, $4 last seq, $5 lease token, $6 TTL.
	insertThread = `INSERT INTO pageact_threads (id, title, horizon, last_seq, lease_token, lease_lapses,
		owner, current_of, updated, assistant, tenant, user_id, version, lease_saves, stopping)
		VALUES ($1, $2, $3, $4, $5, {now} + $6, $7, $7, $8, $9, $10, $11, 1, 0, 0)
		ON CONFLICT DO NOTHING RETURNING 0`
	// The two that update go on: $7 first seq, $8 whether to truncate.
	updateThread = `UPDATE pageact_threads SET title = CASE WHEN LENGTH(title) = 0 THEN $2 ELSE title END,
		horizon = CASE WHEN $3 = 0 THEN horizon ELSE $3 END,
		last_seq = CASE WHEN last_seq < $4 OR $8 = 1 THEN $4 ELSE last_seq END,
		lease_token = $5, lease_lapses = {now} + $6, `
	leavesNoGap = ` WHERE id = $1 AND last_seq + 1 >= $7`
	takeLease   = updateThread + `version = version + 1, lease_saves = 0, stopping = 0, updated = $9` + leavesNoGap +
		` AND owner = $10 AND version = $11 AND NOT ` + isRunning + ` RETURNING 0`
	useLease = updateThread + `version = version + $9, lease_saves = $11` + leavesNoGap +
		` AND lease_token = $10 AND lease_saves <= $11 RETURNING stopping`

	threadState = `SELECT owner, version, lease_token, lease_saves, last_seq FROM pageact_threads WHERE id = $1`

	intoMessages     = `INSERT INTO pageact_messages (thread, seq, client_key, body) `
	replacingMessage = ` ON CONFLICT (thread, seq) DO UPDATE SET client_key = excluded.client_key, body = excluded.body`
	putMessage       = intoMessages + `VALUES ($1, $2, $3, $4)` + replacingMessage
	dropMessages     = `DELETE FROM pageact_messages WHERE thread = $1 AND seq > $2`

	listThreads = `SELECT ` + threadColumns + ` FROM pageact_threads
		WHERE owner = $1 AND updated <= $2 AND (updated < $2 OR id < $3) ORDER BY updated DESC, id DESC LIMIT $4`
	thatThread   = ` WHERE id = $1 AND owner = $2 RETURNING 0`
	clearCurrent = `UPDATE pageact_threads SET current_of = NULL WHERE current_of = $1`
	makeCurrent  = `UPDATE pageact_threads SET current_of = owner` + thatThread
	requestStop  = `UPDATE pageact_threads SET stopping = 1` + thatThread
	renameThread = `UPDATE pageact_threads SET title = $3` + thatThread
	listOwners   = `SELECT assistant, tenant, user_id FROM pageact_threads WHERE owner BETWEEN $1 AND $2 ORDER BY owner`

	dropThread      = `DELETE FROM pageact_threads WHERE id = $1`
	dropOwnedThread = dropThread + ` AND owner = $2 AND NOT ` + isRunning
	dropStaleThread = dropThread + ` AND updated < $2 AND NOT ` + isRunning
	someThreadsOf   = `SELECT id FROM pageact_threads WHERE owner BETWEEN $1 AND $2 ORDER BY owner LIMIT 100`
	someStale       = `SELECT id FROM pageact_threads WHERE updated < $1 AND NOT ` + isRunning + ` ORDER BY updated LIMIT 100`

	putCall = `INSERT INTO pageact_calls (owner, call_key, expires, body) VALUES ($1, $2, $3, $4)
		ON CONFLICT (owner, call_key) DO UPDATE SET expires = excluded.expires, body = excluded.body`
	readCall   = `SELECT body FROM pageact_calls WHERE owner = $1 AND call_key = $2 AND expires > $3`
	dropCall   = `DELETE FROM pageact_calls WHERE owner = $1 AND call_key = $2`
	listCalls  = `SELECT body FROM pageact_calls WHERE owner BETWEEN $1 AND $2 AND expires + 0 > $3` // + 0 keeps to the owner's index
	eraseCalls = `DELETE FROM pageact_calls WHERE owner BETWEEN $1 AND $2`
	sweepCalls = `DELETE FROM pageact_calls WHERE expires <= $1`

	thatReceipt = ` WHERE owner = $1 AND request_key = $2`
	putReceipt  = `INSERT INTO pageact_receipts (owner, request_key, expires, digest) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO NOTHING`
	readReceipt = `SELECT digest, response, CASE WHEN response IS NULL THEN 0 ELSE 1 END FROM pageact_receipts` +
		thatReceipt + ` AND expires > $3`
	fulfilReceipt     = `UPDATE pageact_receipts SET response = $3` + thatReceipt
	dropReceipt       = `DELETE FROM pageact_receipts` + thatReceipt
	dropLapsedReceipt = dropReceipt + ` AND expires <= $3`
	eraseReceipts     = `DELETE FROM pageact_receipts WHERE owner BETWEEN $1 AND $2`
	sweepReceipts     = `DELETE FROM pageact_receipts WHERE expires <= $1`

	touchRegion = `INSERT INTO pageact_counters (audience, region_key, region, writes) VALUES ($1, $2, $3, 1)
		ON CONFLICT (audience, region_key) DO UPDATE SET writes = pageact_counters.writes + 1`
	listCounters  = `SELECT region, writes FROM pageact_counters WHERE audience = $1`
	eraseCounters = `DELETE FROM pageact_counters WHERE audience = $1`
)

// allStatements are made ready by Open. Preparing one later, inside a
// transaction, would wait for ever on a pool of one connection.
var allStatements = []string{
	loadCurrent, loadNamed, insertThread, takeLease, useLease, threadState, putMessage, dropMessages,
	listThreads, clearCurrent, makeCurrent, requestStop, renameThread, listOwners,
	dropThread, dropOwnedThread, dropStaleThread, someThreadsOf, someStale,
	putCall, readCall, dropCall, listCalls, eraseCalls, sweepCalls,
	putReceipt, readReceipt, fulfilReceipt, dropReceipt, dropLapsedReceipt, eraseReceipts, sweepReceipts,
	touchRegion, listCounters, eraseCounters,
}
