import java.util.HashMap;
import java.util.Map;

/** Compiled and interpreted methods that call each other, in two threads. */
public class Mixed {
    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static int interpreted(int n) {
        return fibonacci(n) + 1;
    }

    static int count(int round) {
        Map<String, Integer> counts = new HashMap<>();
        for (int i = 0; i < 5000; i++) counts.merge("k" + i % 500, interpreted(8), Integer::sum);
        return counts.size() + round;
    }

    static void work() {
        for (int round = 0; round < 400; round++) count(round);
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread other = new Thread(Mixed::work, "other");
        other.start();
        work();
        other.join();
    }
}
