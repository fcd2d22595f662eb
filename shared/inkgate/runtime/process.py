"""Sets a process up to run the engine."""

import cv2
import numpy as np
import threadpoolctl


def tune_process() -> None:
    # Work is spread over processes, so thread pools inside each would only contend.
    cv2.setNumThreads(1)
    threadpoolctl.threadpool_limits(1)
    # Once glibc has freed a block this large, it keeps smaller ones for reuse: see mallopt(3).
    # Otherwise each capture's arrays cost some 200 page faults.
    np.empty(12 * 2**20, np.uint8)
