package runner

type seal struct{}
