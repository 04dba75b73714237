"""What users get back: distances, matrices, trees and clusters."""
