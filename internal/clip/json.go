package clip

import "github.com/tidwall/gjson"

// JSON appends v without the members whose keys drop names. For each string,
// number or boolean, replace gets the nearest key, and returns the text that
// takes its place, or "" to keep it.
func JSON(dst []byte, v gjson.Result, drop func(key string) bool, replace func(key string, leaf gjson.Result) string) []byte {
	var walk func(key string, v gjson.Result)
	walk = func(key string, v gjson.Result) {
		if v.Type != gjson.JSON {
			if text := replace(key, v); text != "" && v.Type != gjson.Null {
				dst = gjson.AppendJSONString(dst, text)
			} else {
				dst = append(dst, v.Raw...)
			}
			return
		}
		object, brackets := v.IsObject(), "[]"
		if object {
			brackets = "{}"
		}
		dst = append(dst, brackets[0])
		start := len(dst)
		v.ForEach(func(name, item gjson.Result) bool {
			if object && drop(name.Str) {
				return true
			}
			if len(dst) > start {
				dst = append(dst, ',')
			}
			if object {
				dst, key = append(append(dst, name.Raw...), ':'), name.Str
			}
			walk(key, item)
			return true
		})
		dst = append(dst, brackets[1])
	}
	walk("", v)
	return dst
}
