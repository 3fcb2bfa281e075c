"""Files on their way into the library and out of it, whoever asks."""
