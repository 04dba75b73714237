"""Finding near points: by a k-d tree, or by screening with float32 products."""
