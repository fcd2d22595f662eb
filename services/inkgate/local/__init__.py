"""Private RabbitMQ and Redis, generated secrets, and the supervisor behind `up`."""
