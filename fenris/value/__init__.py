"""Value: whether a door's advice is followed and pays, and the weights of its signals."""
