"""Sets a process up to run the engine."""

import cv2
import threadpoolctl


def tune_process() -> None:
    # Work is spread over processes, so thread pools inside each would only contend.
    cv2.setNumThreads(1)
    threadpoolctl.threadpool_limits(1)
