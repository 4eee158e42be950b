"""What a program uses. Run as a script, this starts its arguments and reports on them.

A child inherits its parent's peak memory, so the parent must be small: hence the second process.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024)
    sys.exit(status != 0)
