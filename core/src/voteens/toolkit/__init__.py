"""What plugin authors share: decoding, linear taggers, the estimator adapter and breeding."""
