// Package sdk has the official OpenAI and Anthropic Go SDKs read the requests
// that our adapters write, and the streams that they read.
package sdk
