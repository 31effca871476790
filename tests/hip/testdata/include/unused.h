// Nothing includes this.
