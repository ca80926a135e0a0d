package sqlstore

var CompareSchema = compareSchema

// AllStatements returns the SQL that a store sends.
func AllStatements(d Dialect) (all []string) {
	for _, text := range allStatements {
		all = append(all, dialects[d].compile(text).sql)
	}
	return all
}
