"""Work is spread over processes, so thread pools inside each would only contend."""

import cv2
import threadpoolctl


def use_one_thread() -> None:
    cv2.setNumThreads(1)
    threadpoolctl.threadpool_limits(1)
