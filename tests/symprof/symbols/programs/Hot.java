/** Spends its time in one method. */
public class Hot {
    static long churn(long seed) {
        long value = seed;
        for (int i = 0; i < 20000; i++) value = (value * 31 + i) % 1000003;
        return value;
    }

    public static void main(String[] arguments) {
        long total = 0;
        for (int i = 0; i < 8000; i++) total += churn(total % 7);
        System.out.println(total);
    }
}
