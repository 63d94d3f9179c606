"""Networks, trees and the model that combines them."""
