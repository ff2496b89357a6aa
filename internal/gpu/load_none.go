//go:build nogpu || !((linux || darwin || windows) && (amd64 || arm64))

package gpu

import "errors"

func load() (*api, error) {
	return nil, errors.New("this build has no GPU back end; one for amd64 or arm64 without the nogpu tag has")
}
