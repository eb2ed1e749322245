"""What is known of English: word forms, spelling, frequency and questions."""
