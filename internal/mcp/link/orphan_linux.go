package link

import "syscall"

// endWithUs has the kernel stop the server if this process is killed, as clients do to a slow server.
func endWithUs(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }
