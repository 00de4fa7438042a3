// Shop serves the example API on loopback until it gets a signal.
//
//	SHOP_ADMIN_PASSWORD=... SHOP_CUSTOMER_PASSWORD=... go run ./examples/shop --port 8080
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/reprise/reprise/internal/sample/shop"
)

func main() {
	port := flag.Int("port", 8080, "the port to listen on; 0 takes any free one")
	version := flag.Int("version", 1, "2 renames a field and tightens a permission")
	flag.Parse()
	if err := serve(*port, *version); err != nil {
		fmt.Fprintln(os.Stderr, "shop:", err)
		os.Exit(1)
	}
}

func serve(port, version int) error {
	newShop := map[int]func(shop.Passwords) http.Handler{1: shop.New, 2: shop.NewV2}[version]
	if newShop == nil {
		return errors.New("the version is 1 or 2")
	}
	passwords := shop.Passwords{Admin: os.Getenv("SHOP_ADMIN_PASSWORD"), Customer: os.Getenv("SHOP_CUSTOMER_PASSWORD")}
	if passwords.Admin == "" || passwords.Customer == "" {
		return errors.New("set SHOP_ADMIN_PASSWORD and SHOP_CUSTOMER_PASSWORD")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())

	server := &http.Server{Handler: newShop(passwords), ReadTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
