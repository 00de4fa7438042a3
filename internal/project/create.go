package project

import (
	"errors"
	"os"
)

// Create writes a new file whole, or not at all. Where anything has that name, even a link, its error is fs.ErrExist.
func Create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}
