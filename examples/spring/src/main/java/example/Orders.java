package example;

import io.awspring.cloud.sqs.annotation.SqsListener;
import io.awspring.cloud.sqs.operations.SqsTemplate;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Sends two orders to the queues of nixie.yaml. The listener throws on one, which ends as a dead letter. */
@SpringBootApplication
public class Orders {
  public record Order(int id, Double amount) {}

  @SqsListener("orders")
  void charge(Order order) {
    if (order.amount() == null) throw new IllegalArgumentException("order " + order.id() + " has no amount");
    System.out.println("charged order " + order.id());
  }

  @SqsListener("orders-dlq")
  void report(Order order) {
    System.out.println("order " + order.id() + " is a dead letter");
  }

  public static void main(String[] arguments) {
    var sqs = SpringApplication.run(Orders.class, arguments).getBean(SqsTemplate.class);
    sqs.send("orders", new Order(1, 5.0));
    sqs.send("orders", new Order(2, null));
  }
}
