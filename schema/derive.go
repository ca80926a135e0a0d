package schema

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"time"
)

var (
	textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
	jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()
	timeType        = reflect.TypeFor[time.Time]()
	durationType    = reflect.TypeFor[Duration]()
)

func implements(t, contract reflect.Type) bool { return reflect.PointerTo(t).Implements(contract) }

// mistakes are what is wrong with a declaration.
type mistakes []error

func (m *mistakes) add(path, format string, args ...any) {
	if path != "" {
		format, args = "field %s: "+format, append([]any{path}, args...)
	}
	*m = append(*m, fmt.Errorf(format, args...))
}

func dotted(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// A deriver makes nodes from Go types.
type deriver struct {
	mistakes
	open []reflect.Type // the types being derived, outermost first
}

func (d *deriver) adjust(root *Node, adjust func(*Node)) {
	defer func() {
		if p := recover(); p != nil {
			d.add("", "adjusting the schema panicked (Property returns nil for a name that is not a field's JSON name): %v", p)
		}
	}()
	adjust(root)
}

func (d *deriver) node(t reflect.Type, path string) *Node {
	if slices.Contains(d.open, t) {
		d.add(path, "%v contains itself, and providers take no recursive schema: refer to the inner value by its id", t)
		return &Node{}
	}
	d.open = append(d.open, t)
	defer func() { d.open = d.open[:len(d.open)-1] }()
	if t.Kind() == reflect.Pointer {
		n := d.node(t.Elem(), path)
		n.pointer = true
		return n
	}
	n := &Node{goType: t}
	if !d.special(n, path) {
		d.byKind(n, path)
	}
	n.derived = n.Type
	return n
}

// special fills in n if its JSON form does not follow from its kind.
func (d *deriver) special(n *Node, path string) bool {
	switch t := n.goType; {
	case t == timeType:
		n.Type, n.Format = typeString, formatDateTime
	case t == reflect.TypeFor[time.Duration]():
		d.add(path, `time.Duration is nanoseconds in JSON, so 30 would be misread: use schema.Duration, which reads "30m"`)
	case t == reflect.TypeFor[json.Number]():
		n.Type = typeNumber
	case t == reflect.TypeFor[big.Int]():
		n.Type, n.decodes = typeInteger, true
	case implements(t, textUnmarshaler):
		n.Type, n.decodes = typeString, true
		if t.Name() == "UUID" {
			n.Format = "uuid"
		} else if t == durationType {
			n.Description = "A length of time, such as 90s or 1h30m"
		}
	case implements(t, jsonUnmarshaler):
		n.decodes = true
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		n.Type, n.decodes, n.Description = typeString, true, "Base64"
	default:
		return false
	}
	return true
}

func (d *deriver) byKind(n *Node, path string) {
	t := n.goType
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		n.Type = typeString
	case t.Kind() == reflect.Bool:
		n.Type = typeBoolean
	case zero.CanFloat():
		n.Type = typeNumber
	case zero.CanInt(), zero.CanUint():
		n.Type = typeInteger
		// Wide ranges are enforced but not published: they tell a model nothing.
		if least, most := integerRange(t); t.Bits() <= 16 {
			n.Minimum, n.Maximum = json.Number(least), json.Number(most)
		} else if zero.CanUint() {
			n.Minimum = "0"
		}
	case t.Kind() == reflect.Slice:
		n.Type, n.Items = typeArray, d.node(t.Elem(), path)
	case t.Kind() == reflect.Array:
		n.Type, n.Items = typeArray, d.node(t.Elem(), path)
		n.MinItems, n.MaxItems = new(t.Len()), new(t.Len())
	case t.Kind() == reflect.Map:
		n.Type, n.Values = typeObject, d.node(t.Elem(), path)
		if n.keys = d.node(t.Key(), path); n.keys.Type != typeString && n.keys.Type != typeInteger {
			d.add(path, "%v cannot be a key in JSON: use a string or an integer", t.Key())
		}
	case t.Kind() == reflect.Struct:
		if d.object(n, path); len(n.Properties) == 0 && t.NumField() > 0 {
			d.add(path, "%v has no field that JSON can fill: export one, or give it an UnmarshalText method", t)
		}
	case t.Kind() == reflect.Interface && t.NumMethod() == 0:
	default:
		d.add(path, `JSON cannot be decoded into %v: use a concrete data type, or tag the field json:"-"`, t)
	}
}

func (d *deriver) object(n *Node, path string) {
	n.Type = typeObject
	fields, clashes := jsonFields(n.goType)
	for _, name := range clashes {
		d.add(dotted(path, name), "two fields have this JSON name, so neither would be filled: rename one")
	}
	for _, f := range fields {
		at := dotted(path, f.name)
		if f.unreachable {
			d.add(at, `it is unexported, or behind an embedded pointer to an unexported struct: export it, or tag it json:"-"`)
			continue
		}
		p := d.node(f.Type, at)
		p.Name, p.goName = f.name, f.Name
		optional := d.tags(p, f, at)
		n.Properties = append(n.Properties, p)
		if !optional && !p.pointer && !f.viaPointer {
			n.Required = append(n.Required, p.Name)
		}
	}
}

func integerRange(t reflect.Type) (least, most string) {
	if reflect.Zero(t).CanUint() {
		return "0", strconv.FormatUint(^uint64(0)>>(64-t.Bits()), 10)
	}
	lowest := int64(-1) << (t.Bits() - 1)
	return strconv.FormatInt(lowest, 10), strconv.FormatInt(^lowest, 10)
}
