"""The camera driver: frames to barcodes, and barcodes in frames to one scan for each card."""

import os

import cv2

# OpenCV would write to the console at every attempt to reconnect, with the URL's password.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
if "OPENCV_LOG_LEVEL" not in os.environ:
    os.environ["OPENCV_LOG_LEVEL"] = "SILENT"
    # It may have read that variable already. Up to 4.12, this function is at the top level.
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)
