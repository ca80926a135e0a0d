// Package proof holds the type that lets a gated call run. It is internal so
// that only this module's gate can make one.
package proof

// A Claim shows that its holder has claimed a waiting call, which only one can.
type Claim struct {
	// Digest is that of the call whose card the person saw.
	Digest string

	// Without this, any package could pass an unnamed struct of the same shape.
	_ struct{}
}
